"""The members of each generated class, and which routines can share a class.

Routines share a class if they differ only in the numbers passed to their members' constructors, such as
widths and strides. The numbers that differ become the parameters of the class.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from torch import nn

from graphlab.pytorch.codegen.identifiers import unique
from graphlab.pytorch.codegen.ir import DOUBLE, SYMBOL, Program, Routine, literal

_TAKEN = frozenset({*dir(nn.ModuleDict()), "reset_state"})
_WIDTHS = ("channels", "features", "size", "shape", "groups", "rows", "columns")


@dataclass
class Member:
    """A submodule, parameter or buffer."""

    symbol: str
    name: str
    """An attribute, an index such as `0`, or an index into an attribute such as `layers.0`."""
    key: Any
    """Members with equal keys can be built by the same line, even if their numbers differ."""
    numbers: dict[str, str] = field(default_factory=dict)
    child: "Instance | None" = None


@dataclass(eq=False)
class Instance:
    routine: Routine
    members: list[Member]
    cls: "ModuleClass"
    arguments: dict[str, str] = field(default_factory=dict)

    def walk(self, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Member]]:
        """Every member at any depth, with its attribute path."""
        for member in self.members:
            yield (*path, member.name), member
            if member.child:
                yield from member.child.walk((*path, member.name))


@dataclass(eq=False)
class ModuleClass:
    """One generated class."""

    instances: list[Instance] = field(default_factory=list)
    parameters: dict[tuple[int, str], str] = field(default_factory=dict)
    """The `__init__` parameter for each number that varies, by member index and argument name."""
    name: str = ""


def classify(program: Program) -> list[ModuleClass]:
    """The classes, each after those that it uses. The last is the model's."""
    classes: dict[Any, ModuleClass] = defaultdict(ModuleClass)

    def visit(routine: Routine) -> Instance:
        used = (symbol for s in routine.statements for symbol in [*s.symbols("clbosa"), *s.targets])
        members = [
            _member(program, symbol, visit(program.routines[symbol]) if symbol[1] == "b" else None)
            for symbol in dict.fromkeys(used)
            if symbol[1] not in "vn"
        ]
        _make_names_unique(members)
        key = routine is program.main, _pattern(routine), *((each.name, each.key) for each in members)
        instance = Instance(routine, members, classes[key])
        instance.cls.instances.append(instance)
        return instance

    visit(program.main)
    for cls in classes.values():
        _find_parameters(cls)
    return list(classes.values())


def _pattern(routine: Routine) -> str:
    """The routine's text, with its symbols renumbered from 0."""
    lines = [routine.inputs, *([*s.targets, "=", s.text] for s in routine.statements), routine.outputs]
    numbers: dict[str, str] = {}
    text = "\n".join(" ".join(line) for line in lines) + str(routine.tupled)
    return SYMBOL.sub(lambda found: numbers.setdefault(found[0], f"\0{found[0][1]}{len(numbers)}"), text)


def _member(program: Program, symbol: str, child: Instance | None) -> Member:
    if child:
        return Member(symbol, child.routine.name, child.cls, child=child)
    if symbol[1] == "l":
        layer = program.layers[symbol]
        parameters = [name for name in layer.tensors if not name.startswith("running_")]
        frozen = tuple(name for name in parameters if not program.stored[layer.tensors[name]].trains)
        numbers = {name: _argument(value) for name, (value, _) in layer.arguments.items()}
        return Member(symbol, layer.name, (layer.kind, frozen), numbers)
    if symbol[1] == "c":
        stored = program.stored[symbol]
        if stored.view is None:
            return Member(symbol, stored.name, (stored.dtype, stored.shape, literal(stored.read())))
        names = {1: ["size"], 2: ["rows", "columns"]}.get(len(stored.shape))
        names = names or [f"size{axis}" for axis in range(len(stored.shape))]
        numbers = dict(zip(names, map(str, stored.shape), strict=True))
        return Member(symbol, stored.name, (stored.dtype, stored.trains, len(names)), numbers)
    if symbol[1] == "a":
        return Member(symbol, "like_double" if symbol == DOUBLE else "like", symbol)
    return Member(symbol, program.hints[symbol], symbol[1])


def _argument(value: Any) -> str:
    if isinstance(value, list | tuple):
        return literal(value[0]) if len(set(value)) == 1 else f"({literal(value)[1:-1]})"
    return literal(value)


def _make_names_unique(members: list[Member]) -> None:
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


def _find_parameters(cls: ModuleClass) -> None:
    for instance in cls.instances:
        for member in instance.members:
            if member.child:
                member.numbers = member.child.arguments
    found: dict[tuple[str, ...], str] = {}
    for position, member in enumerate(cls.instances[0].members):
        for number in member.numbers:
            values = [instance.members[position].numbers[number] for instance in cls.instances]
            if len(set(values)) == 1:
                continue
            stem = number.rstrip("_0123456789")
            # Widths that are always equal share a parameter. A stride equals a padding only by chance.
            family = "width" if stem.endswith(_WIDTHS) and stem != "kernel_size" else stem
            if (family, *values) not in found:
                found[family, *values] = name = unique(stem, found.values())
                for instance, value in zip(cls.instances, values, strict=True):
                    instance.arguments[name] = value
            cls.parameters[position, number] = found[family, *values]
