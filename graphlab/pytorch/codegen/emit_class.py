"""The source of the generated classes."""

from collections import defaultdict
from collections.abc import Collection

import torch
from torch import nn

from graphlab.pytorch.codegen.emit_forward import write_forward
from graphlab.pytorch.codegen.identifiers import class_name, unique
from graphlab.pytorch.codegen.ir import DOUBLE, Program, literal
from graphlab.pytorch.codegen.line_wrap import wrap
from graphlab.pytorch.codegen.members import Instance, Member, ModuleClass

_RESET_STATE = '''\
def reset_state(self) -> None:
    """Forget earlier calls, so that the next one starts a new sequence."""
    for module in self.modules():
        for name in getattr(module, "STATE", ()):
            setattr(module, name, None)'''


def frozen(layer: nn.Module, *names: str) -> nn.Module:
    """The layer, with these parameters turned into buffers, so that they do not train."""
    for name in names:
        tensor = getattr(layer, name).detach()
        delattr(layer, name)
        layer.register_buffer(name, tensor)
    return layer


def stored_paths(program: Program, root: Instance) -> dict[str, list[tuple[str, ...]]]:
    """The attribute paths of each stored tensor in the module. A tied tensor has several."""
    paths = defaultdict(list)
    for path, member in root.walk():
        if member.symbol[1] == "c":
            paths[member.symbol].append(path)
        elif member.symbol[1] == "l":
            for name, symbol in program.layers[member.symbol].tensors.items():
                paths[symbol].append((*path, name))
    return paths


def name_classes(classes: list[ModuleClass], reserved: Collection[str]) -> None:
    """Name each class after its scopes. In a name conflict, the class with more instances wins."""
    classes[-1].name = "Model"
    taken = {"Model", *reserved}
    for cls in sorted(classes[:-1], key=lambda cls: -len(cls.instances)):
        name = class_name(min((_singular(instance.routine.name) for instance in cls.instances), key=len))
        members = cls.instances[0].members
        if name in ("Layer", "Block") and len(members) == 1 and members[0].symbol[1] == "l":
            name = members[0].key[0].rstrip("123d") + name
        if name == "Model":
            name = "Network" if "Network" not in taken else "Backbone"
        cls.name = unique("SelfAttention" if name == "Self" else name, taken, "")
        taken.add(cls.name)


def _singular(scope: str) -> str:
    stem, _, index = scope.partition(".")
    return "block" if stem.isdecimal() else stem.removesuffix("s") if index else stem.rstrip("_0123456789")


def write_class(program: Program, cls: ModuleClass, reserved: Collection[str]) -> str:
    instance = cls.instances[0]
    members, is_model = instance.members, instance.routine is program.main
    lists = _lists(members)
    access = {member.symbol: f"self{_access(member.name, lists)}" for member in members}
    lengths = {f"self.{stem}": len(indices) for stem, indices in lists.items()}
    signature, *body = write_forward(program, instance.routine, access, lengths, reserved)
    init_lines = _init_lines(program, cls, lists) + (_tie_lines(program, instance) if is_model else [])
    integers = all(value.isdecimal() for other in cls.instances for value in other.arguments.values())
    parameters = "".join(f", {name}{': int' if integers else ''}" for name in instance.arguments)
    states = [member.name for member in members if member.symbol[1] == "s"]
    sections = [[f"STATE = {literal(states)}"]] if states else []
    if init_lines:
        init = _indented(["super().__init__()", *init_lines])
        sections.append([f"def __init__(self{parameters}) -> None:", *init])
    sections.append([signature, *_indented(body)])
    if is_model and any(member.symbol[1] == "s" for _, member in instance.walk()):
        sections.append(_RESET_STATE.splitlines())
    parent = "nn.ModuleDict" if any(member.name[0].isdigit() for member in members) else "nn.Module"
    text = "\n\n".join("\n".join(map(wrap, _indented(section))) for section in sections)
    return f"class {cls.name}({parent}):\n{text}\n"


def _indented(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]


def _lists(members: list[Member]) -> dict[str, list[str]]:
    """The attributes that are lists, with their indices. Indices with gaps need a ModuleDict."""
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


def _init_lines(program: Program, cls: ModuleClass, lists: dict[str, list[str]]) -> list[str]:
    lines: list[str] = []
    containers: dict[str, dict[str, str]] = {}
    positions: dict[str, int] = {}
    for i, member in enumerate(cls.instances[0].members):
        numbers = {name: cls.parameters.get((i, name), value) for name, value in member.numbers.items()}
        stem, _, index = member.name.partition(".")
        if member.symbol[1] not in "lb":
            lines += _tensor_lines(program, member, ", ".join(numbers.values()) or "()")
        elif not index:
            lines.append(f"self{_access(member.name, lists)} = {_constructor(program, member, numbers)}")
        else:
            if stem not in containers:
                containers[stem], positions[stem] = {}, len(lines)
                lines.append("")
            containers[stem][index] = _constructor(program, member, numbers)
    for stem, built in containers.items():
        if stem not in lists:
            pairs = ", ".join(f"{literal(index)}: {call}" for index, call in built.items())
            text = f"nn.ModuleDict({{{pairs}}})"
        else:
            text = f"nn.ModuleList({_list_source([built[str(index)] for index in range(len(built))])})"
        lines[positions[stem]] = f"self.{stem} = {text}"
    return lines


def _list_source(calls: list[str]) -> str:
    if len(calls) > 1 and len(set(calls)) == 1:
        return f"{calls[0]} for _ in range({len(calls)})"
    if len(calls) > 2 and len(set(calls[1:])) == 1:
        return f"[{calls[0]}, *({calls[1]} for _ in range({len(calls) - 1}))]"
    return f"[{', '.join(calls)}]"


def _constructor(program: Program, member: Member, numbers: dict[str, str]) -> str:
    if member.child:
        passed = list(numbers.values())
        named = next((i for i, value in enumerate(passed) if not value.isidentifier()), len(passed))
        passed[named:] = [f"{name}={value}" for name, value in numbers.items()][named:]
        return f"{member.child.cls.name}({', '.join(passed)})"
    layer = program.layers[member.symbol]
    defaults = {name: default for name, (_, default) in layer.arguments.items()}
    passed = [
        value if defaults[name] is None else f"{name}={value}"
        for name, value in numbers.items()
        if value != literal(defaults[name])
    ]
    call = f"nn.{layer.kind}({', '.join(passed)})"
    if not member.key[1]:
        return call
    program.functions["frozen"] = frozen
    return f"frozen({call}, {literal(member.key[1])[1:-1]})"


def _tensor_lines(program: Program, member: Member, sizes: str) -> list[str]:
    name = literal(member.name)
    if member.symbol[1] == "o":
        return [f"self.{member.name} = nn.Identity()"]
    if member.symbol[1] == "s":
        return [f"self.register_buffer({name}, None, persistent=False)"]
    if member.symbol[1] == "a":
        empty = "torch.empty(0, dtype=torch.float64)" if member.symbol == DOUBLE else "torch.empty(0)"
        reason = "# Follows `to`, and so gives the dtype and device for new tensors."
        return [reason, f"self.register_buffer({name}, {empty}, persistent=False)"]
    stored = program.stored[member.symbol]
    dtype = "" if stored.dtype == torch.float32 else f", dtype={stored.dtype}"
    if stored.view is None:
        tensor = f"torch.zeros({literal(stored.shape)}{dtype})"
        if 0 not in stored.shape:
            is_inferred = stored.dtype in (torch.int64, torch.bool)
            tensor = f"torch.tensor({literal(stored.read())}{'' if is_inferred else dtype})"
        return [f"self.register_buffer({name}, {tensor}, persistent=False)"]
    if stored.trains:
        return [f"self.{member.name} = nn.Parameter(torch.zeros({sizes}{dtype}))"]
    return [f"self.register_buffer({name}, torch.zeros({sizes}{dtype}))"]


def _tie_lines(program: Program, root: Instance) -> list[str]:
    def expression(path: tuple[str, ...]) -> str:
        text, members = "self", root.members
        for name in path:
            text += _access(name, _lists(members))
            members = next((m.child.members for m in members if m.name == name and m.child), [])
        return text

    return [
        f"{expression(path)} = {expression(paths[0])}"
        for symbol, paths in stored_paths(program, root).items()
        if program.stored[symbol].view
        for path in paths[1:]
    ]
