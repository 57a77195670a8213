"""The text of the generated classes."""

from collections import defaultdict
from collections.abc import Collection

import torch
from torch import nn

from graphlab.pytorch.codegen.emit_forward import write_forward
from graphlab.pytorch.codegen.identifiers import class_name, unique
from graphlab.pytorch.codegen.ir import DOUBLE, Program, literal
from graphlab.pytorch.codegen.line_wrap import wrap
from graphlab.pytorch.codegen.members import Instance, Kind, Member

_RESET_STATE = '''\
def reset_state(self) -> None:
    """Forget earlier calls, so that the next one starts a new sequence."""
    for module in self.modules():
        for name in getattr(module, "STATE", ()):
            setattr(module, name, None)'''


def frozen(layer: nn.Module, *names: str) -> nn.Module:
    """The layer, with these parameters turned into buffers, which no optimizer sees."""
    for name in names:
        tensor = getattr(layer, name).detach()
        delattr(layer, name)
        layer.register_buffer(name, tensor)
    return layer


def stored_paths(program: Program, root: Instance) -> dict[str, list[tuple[str, ...]]]:
    """Where each stored tensor is found in the module. One that has several places is tied."""
    paths = defaultdict(list)
    for path, member in root.walk():
        if member.mark[1] == "c":
            paths[member.mark].append(path)
        elif member.mark[1] == "l":
            for name, mark in program.layers[member.mark].tensors.items():
                paths[mark].append((*path, name))
    return paths


def name_classes(kinds: list[Kind], reserved: Collection[str]) -> None:
    """Each class is named after its scopes. Where two want one name, the more used gets it."""
    kinds[-1].name = "Model"
    taken = {"Model", *reserved}
    for kind in sorted(kinds[:-1], key=lambda kind: -len(kind.instances)):
        name = class_name(min((_singular(instance.routine.name) for instance in kind.instances), key=len))
        members = kind.instances[0].members
        if name in ("Layer", "Block") and len(members) == 1 and members[0].mark[1] == "l":
            name = members[0].form[0].rstrip("123d") + name
        if name == "Model":
            name = "Network" if "Network" not in taken else "Backbone"
        kind.name = unique("SelfAttention" if name == "Self" else name, taken, "")
        taken.add(kind.name)


def _singular(scope: str) -> str:
    stem, _, index = scope.partition(".")
    return "block" if stem.isdecimal() else stem.removesuffix("s") if index else stem.rstrip("_0123456789")


def write_class(program: Program, kind: Kind, reserved: Collection[str]) -> str:
    instance = kind.instances[0]
    members, is_model = instance.members, instance.routine is program.main
    lists = _lists(members)
    access = {member.mark: f"self{_access(member.name, lists)}" for member in members}
    lengths = {f"self.{stem}": len(indices) for stem, indices in lists.items()}
    signature, *body = write_forward(program, instance.routine, access, lengths, reserved)
    building = _building(program, kind, lists) + (_ties(program, instance) if is_model else [])
    parameters = "".join(f", {name}: int" for name in instance.arguments)
    if any(not value.isdecimal() for other in kind.instances for value in other.arguments.values()):
        parameters = "".join(f", {name}" for name in instance.arguments)
    states = [member.name for member in members if member.mark[1] == "s"]
    sections = [[f"STATE = {literal(states)}"]] if states else []
    if building:
        sections.append(
            [f"def __init__(self{parameters}) -> None:", *_indented(["super().__init__()", *building])]
        )
    sections.append([signature, *_indented(body)])
    if is_model and any(member.mark[1] == "s" for _, member in instance.walk()):
        sections.append(_RESET_STATE.splitlines())
    parent = "nn.ModuleDict" if any(member.name[0].isdigit() for member in members) else "nn.Module"
    text = "\n\n".join("\n".join(map(wrap, _indented(section))) for section in sections)
    return f"class {kind.name}({parent}):\n{text}\n"


def _indented(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]


def _lists(members: list[Member]) -> dict[str, list[str]]:
    """The attributes that are lists, with their indices. Those with gaps are dicts, and are left out."""
    indices = defaultdict(list)
    for member in members:
        stem, _, index = member.name.partition(".")
        if index:
            indices[stem].append(index)
    return {stem: found for stem, found in indices.items() if set(found) == set(map(str, range(len(found))))}


def _access(name: str, lists: Collection[str]) -> str:
    stem, _, index = name.partition(".")
    if index:
        return f".{stem}[{index if stem in lists else literal(index)}]"
    return f"[{literal(name)}]" if name[0].isdigit() else f".{name}"


def _building(program: Program, kind: Kind, lists: dict[str, list[str]]) -> list[str]:
    lines: list[str] = []
    containers: dict[str, dict[str, str]] = {}
    places: dict[str, int] = {}
    for place, member in enumerate(kind.instances[0].members):
        numbers = {name: kind.parameters.get((place, name), value) for name, value in member.numbers.items()}
        stem, _, index = member.name.partition(".")
        if member.mark[1] not in "lb":
            lines += _tensor_lines(program, member, ", ".join(numbers.values()) or "()")
        elif not index:
            lines.append(f"self{_access(member.name, lists)} = {_constructor(program, member, numbers)}")
        else:
            if stem not in containers:
                containers[stem], places[stem] = {}, len(lines)
                lines.append("")
            containers[stem][index] = _constructor(program, member, numbers)
    for stem, built in containers.items():
        if stem not in lists:
            pairs = ", ".join(f"{literal(index)}: {call}" for index, call in built.items())
            text = f"nn.ModuleDict({{{pairs}}})"
        else:
            text = f"nn.ModuleList({_listed([built[str(index)] for index in range(len(built))])})"
        lines[places[stem]] = f"self.{stem} = {text}"
    return lines


def _listed(calls: list[str]) -> str:
    if len(calls) > 1 and len(set(calls)) == 1:
        return f"{calls[0]} for _ in range({len(calls)})"
    if len(calls) > 2 and len(set(calls[1:])) == 1:
        return f"[{calls[0]}, *({calls[1]} for _ in range({len(calls) - 1}))]"
    return f"[{', '.join(calls)}]"


def _constructor(program: Program, member: Member, numbers: dict[str, str]) -> str:
    if member.child:
        passed = list(numbers.values())
        named = next((place for place, value in enumerate(passed) if not value.isidentifier()), len(passed))
        passed[named:] = [f"{name}={value}" for name, value in numbers.items()][named:]
        return f"{member.child.kind.name}({', '.join(passed)})"
    layer = program.layers[member.mark]
    defaults = {name: default for name, (_, default) in layer.arguments.items()}
    passed = [
        value if defaults[name] is None else f"{name}={value}"
        for name, value in numbers.items()
        if value != literal(defaults[name])
    ]
    call = f"nn.{layer.kind}({', '.join(passed)})"
    if not member.form[1]:
        return call
    program.functions["frozen"] = frozen
    return f"frozen({call}, {literal(member.form[1])[1:-1]})"


def _tensor_lines(program: Program, member: Member, sizes: str) -> list[str]:
    name = literal(member.name)
    if member.mark[1] == "o":
        return [f"self.{member.name} = nn.Identity()"]
    if member.mark[1] == "s":
        return [f"self.register_buffer({name}, None, persistent=False)"]
    if member.mark[1] == "a":
        empty = "torch.empty(0, dtype=torch.float64)" if member.mark == DOUBLE else "torch.empty(0)"
        reason = "# Follows `to`, and so tells the type and device for new tensors."
        return [reason, f"self.register_buffer({name}, {empty}, persistent=False)"]
    stored = program.stored[member.mark]
    dtype = "" if stored.dtype == torch.float32 else f", dtype={stored.dtype}"
    if stored.view is None and 0 not in stored.shape:
        dtype = "" if stored.dtype in (torch.int64, torch.bool) else dtype
        return [
            f"self.register_buffer({name}, torch.tensor({literal(stored.read())}{dtype}), persistent=False)"
        ]
    if stored.view is None:
        return [
            f"self.register_buffer({name}, torch.zeros({literal(stored.shape)}{dtype}), persistent=False)"
        ]
    if stored.trains:
        return [f"self.{member.name} = nn.Parameter(torch.zeros({sizes}{dtype}))"]
    return [f"self.register_buffer({name}, torch.zeros({sizes}{dtype}))"]


def _ties(program: Program, root: Instance) -> list[str]:
    def expression(path: tuple[str, ...]) -> str:
        text, members = "self", root.members
        for name in path:
            text += _access(name, _lists(members))
            members = next((m.child.members for m in members if m.name == name and m.child), [])
        return text

    return [
        f"{expression(path)} = {expression(paths[0])}"
        for mark, paths in stored_paths(program, root).items()
        if program.stored[mark].view
        for path in paths[1:]
    ]
