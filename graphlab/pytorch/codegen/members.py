"""What each generated class holds, and which routines can share a class.

Routines share one if they differ at most in the numbers given to their members' constructors, such as
widths and strides. The numbers that differ become the parameters of the class.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from torch import nn

from graphlab.pytorch.codegen.identifiers import unique
from graphlab.pytorch.codegen.ir import DOUBLE, MARK, Program, Routine, literal

_TAKEN = frozenset({*dir(nn.ModuleDict()), "reset_state"})
_WIDTHS = ("channels", "features", "size", "shape", "groups", "rows", "columns")


@dataclass
class Member:
    """A submodule, parameter or buffer."""

    mark: str
    name: str
    """An attribute, an index such as `0`, or an index into an attribute such as `layers.0`."""
    form: Any
    """All that members must have in common, beside their numbers, to be built by the same line."""
    numbers: dict[str, str] = field(default_factory=dict)
    child: "Instance | None" = None


@dataclass(eq=False)
class Instance:
    routine: Routine
    members: list[Member]
    kind: "Kind"
    arguments: dict[str, str] = field(default_factory=dict)

    def walk(self, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Member]]:
        """Every member at any depth, with the names that lead to it."""
        for member in self.members:
            yield (*path, member.name), member
            if member.child:
                yield from member.child.walk((*path, member.name))


@dataclass(eq=False)
class Kind:
    """One generated class."""

    instances: list[Instance] = field(default_factory=list)
    parameters: dict[tuple[int, str], str] = field(default_factory=dict)
    """The parameter that stands for each number that varies, by its member's place and its own name."""
    name: str = ""


def classify(program: Program) -> list[Kind]:
    """The classes, each after those that it uses. The last is the model's."""
    kinds: dict[Any, Kind] = defaultdict(Kind)

    def visit(routine: Routine) -> Instance:
        marks = dict.fromkeys(
            mark
            for s in routine.statements
            for mark in [*s.marks("clbosa"), *s.targets]
            if mark[1] not in "vn"
        )
        members = [
            _member(program, mark, visit(program.routines[mark]) if mark[1] == "b" else None)
            for mark in marks
        ]
        _name_apart(members)
        key = (
            routine is program.main,
            _pattern(routine),
            *((member.name, member.form) for member in members),
        )
        instance = Instance(routine, members, kinds[key])
        instance.kind.instances.append(instance)
        return instance

    visit(program.main)
    for kind in kinds.values():
        _find_parameters(kind)
    return list(kinds.values())


def _pattern(routine: Routine) -> str:
    """The routine's text, with its marks numbered from the start."""
    lines = [routine.inputs, *([*s.targets, "=", s.text] for s in routine.statements), routine.outputs]
    numbers: dict[str, str] = {}
    text = "\n".join(" ".join(line) for line in lines) + str(routine.tupled)
    return MARK.sub(lambda found: numbers.setdefault(found[0], f"\0{found[0][1]}{len(numbers)}"), text)


def _member(program: Program, mark: str, child: Instance | None) -> Member:
    if child:
        return Member(mark, child.routine.name, child.kind, child=child)
    if mark[1] == "l":
        layer = program.layers[mark]
        frozen = tuple(name for name, held in layer.tensors.items() if not program.stored[held].trains)
        numbers = {name: _argument(value) for name, (value, _) in layer.arguments.items()}
        return Member(mark, layer.name, (layer.kind, frozen), numbers)
    if mark[1] == "c":
        stored = program.stored[mark]
        if stored.view is None:
            return Member(mark, stored.name, (stored.dtype, stored.shape, literal(stored.read())))
        names = {1: ["size"], 2: ["rows", "columns"]}.get(len(stored.shape))
        names = names or [f"size{axis}" for axis in range(len(stored.shape))]
        numbers = dict(zip(names, map(str, stored.shape), strict=True))
        return Member(mark, stored.name, (stored.dtype, stored.trains, len(names)), numbers)
    if mark[1] == "a":
        return Member(mark, "like_double" if mark == DOUBLE else "like", mark)
    return Member(mark, program.hints[mark], mark[1])


def _argument(value: Any) -> str:
    if isinstance(value, list | tuple):
        return literal(value[0]) if len(set(value)) == 1 else f"({literal(value)[1:-1]})"
    return literal(value)


def _name_apart(members: list[Member]) -> None:
    taken = set(_TAKEN)
    lists: dict[str, str] = {}
    for member in members:
        stem, _, index = member.name.partition(".")
        if index:
            if stem not in lists:
                lists[stem] = unique(stem, taken)
                taken.add(lists[stem])
            member.name = f"{lists[stem]}.{index}"
        if member.name in taken and (index or stem.isdecimal()):
            member.name = f"rest_of_{member.name.replace('.', '_')}"
        member.name = unique(member.name, taken)
        taken.add(member.name)


def _find_parameters(kind: Kind) -> None:
    for instance in kind.instances:
        for member in instance.members:
            if member.child:
                member.numbers = member.child.arguments
    found: dict[tuple[str, ...], str] = {}
    for place, member in enumerate(kind.instances[0].members):
        for number in member.numbers:
            values = [instance.members[place].numbers[number] for instance in kind.instances]
            if len(set(values)) == 1:
                continue
            stem = number.rstrip("_0123456789")
            # Widths that are always equal are one width, but a stride that equals a padding is chance.
            family = "width" if stem.endswith(_WIDTHS) and stem != "kernel_size" else stem
            if (family, *values) not in found:
                found[family, *values] = name = unique(stem, found.values())
                for instance, value in zip(kind.instances, values, strict=True):
                    instance.arguments[name] = value
            kind.parameters[place, number] = found[family, *values]
