"""The source of one `forward` method."""

import ast
import keyword
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from itertools import groupby

from graphlab.pytorch.codegen.identifiers import unique
from graphlab.pytorch.codegen.ir import SYMBOL, Program, Routine, Statement

_MAX_INLINED_LENGTH = 72
_CALL_BY_INDEX = re.compile(
    r"(?P<targets>[\w, ]+) = (?P<list>self\.\w+)\[(?P<index>\d+)\](?P<arguments>\([\w, ]*\))"
)


def write_forward(
    program: Program,
    routine: Routine,
    members: dict[str, str],
    lengths: dict[str, int],
    reserved: Collection[str],
) -> list[str]:
    """The signature and the lines of the body. `members` maps a member's symbol to `self.name`."""
    statements = _inlined(routine, members)
    names = {**members, **_variable_names(program, routine, statements, reserved)}

    def resolve(text: str) -> str:
        return SYMBOL.sub(lambda found: names[found[0]], text)

    lines = [resolve(f"{', '.join(statement.targets)} = {statement.text}") for statement in statements]
    returned = resolve(", ".join(routine.outputs))
    if routine.tupled and len(routine.outputs) < 2:
        returned = f"({returned},)" if returned else "()"
    lines = _with_loops(lines, lengths, {*names.values(), *reserved})
    if lines and lines[-1].startswith(f"{returned} = ") and statements[-1].targets[:1] == routine.outputs:
        returned = lines.pop().removeprefix(f"{returned} = ")
    kinds = {"v": "Tensor", "n": "int"}
    parameters = "".join(f", {names[symbol]}: {kinds[symbol[1]]}" for symbol in routine.inputs)
    results = ", ".join(kinds[symbol[1]] for symbol in routine.outputs)
    annotation = results if len(routine.outputs) == 1 and not routine.tupled else f"tuple[{results or '()'}]"
    return [f"def forward(self{parameters}) -> {annotation}:", *lines, f"return {returned}"]


def _inlined(routine: Routine, members: dict[str, str]) -> list[Statement]:
    """The statements, after inlining each value whose only use is in the next statement."""
    uses = Counter(symbol for statement in routine.statements for symbol in SYMBOL.findall(statement.text))
    uses.update(routine.outputs)
    merged: list[Statement] = []
    for statement in routine.statements:
        while merged and len(merged[-1].targets) == 1:
            before, symbol = merged[-1], merged[-1].targets[0]
            is_only_use = uses[symbol] == 1 and symbol in statement.text
            if not is_only_use or symbol[1] == "s" or " if " in statement.text:
                break
            # Each submodule call stays on its own line, where it is easy to find.
            has_two_layers = before.symbols("l") and statement.symbols("l")
            if before.symbols("b") or statement.symbols("b") or has_two_layers:
                break
            text = _substitute(statement.text, symbol, before.text)
            if len(SYMBOL.sub(lambda found: members.get(found[0], "value"), text)) > _MAX_INLINED_LENGTH:
                break
            merged.pop()
            statement = replace(statement, text=text)
        merged.append(statement)
    return merged


def _substitute(text: str, symbol: str, expression: str) -> str:
    before, _, after = text.partition(symbol)
    tree = ast.parse(SYMBOL.sub("x", expression), mode="eval").body
    whole = before.endswith(("(", "[", ", ", "=")) and after.startswith((",", ")", "]"))
    closed = isinstance(tree, ast.Call | ast.Attribute | ast.Subscript | ast.Name)
    product = isinstance(tree, ast.BinOp) and isinstance(tree.op, ast.Mult | ast.Div | ast.MatMult)
    term = (before, after[:3]) in (("", " + "), ("", " - ")) or (before.endswith(" + ") and not after)
    if not (whole or closed or (product and term)):
        expression = f"({expression})"
    return f"{before}{expression}{after}"


def _variable_names(
    program: Program, routine: Routine, statements: list[Statement], reserved: Collection[str]
) -> dict[str, str]:
    """A name is reused after the last use of its value, which also frees that tensor."""
    last = {symbol: index for index, statement in enumerate(statements) for symbol in statement.reads}
    last.update(dict.fromkeys(routine.outputs, len(statements)))
    names: dict[str, str] = {}
    live = set(reserved)

    def claim(symbol: str, hint: str | None, *candidates: str) -> None:
        free = (name for name in (*candidates, *"xyzuvw") if name not in live and not keyword.iskeyword(name))
        names[symbol] = unique(hint, live) if hint else next(free, unique("x", live))
        live.add(names[symbol])

    for index, symbol in enumerate(routine.inputs):
        is_main = index == 0 and symbol[1] == "v" and symbol not in program.main.inputs
        claim(symbol, None if is_main else program.hints.get(symbol))
    for index, statement in enumerate(statements):
        live.difference_update(names[symbol] for symbol in statement.reads if last[symbol] == index)
        for target in statement.targets:
            if target[1] != "s" and target not in last:
                names[target] = "_"
            elif target[1] != "s":
                long_lived = last[target] > index + 2 and len(statement.targets) == 1
                candidates = _name_candidates(program, statement, names, long_lived)
                claim(target, program.hints.get(target), *candidates)
    return names


def _name_candidates(
    program: Program, statement: Statement, names: dict[str, str], long_lived: bool
) -> list[str]:
    """The main path is `x`. A side branch is named after its layer, or keeps the name of its operand."""
    layers = [program.layers[symbol].name.lower() for symbol in statement.symbols("l")]
    if layers or statement.symbols("b"):
        return ["x", *(name for name in layers if long_lived and name.isidentifier())]
    first = statement.reads[0] if statement.reads else None
    is_inner = first and first[1] == "v" and first not in program.main.inputs
    return ["x", names[first]] if first and is_inner else ["x"]


def _with_loops(lines: list[str], lengths: dict[str, int], taken: set[str]) -> list[str]:
    """The lines, with identical calls of consecutive members of a ModuleList written as a loop."""

    def run_key(numbered: tuple[int, str]) -> object:
        found = _CALL_BY_INDEX.fullmatch(numbered[1])
        if not found:
            return numbered
        return *found.group("targets", "list", "arguments"), int(found["index"]) - numbered[0]

    rolled = []
    for _, run in groupby(enumerate(lines), run_key):
        calls = [line for _, line in run]
        found = _CALL_BY_INDEX.fullmatch(calls[0])
        if not found or len(calls) < max(min(lengths[found["list"]], 3), 2):
            rolled += calls
            continue
        start, whole = int(found["index"]), lengths[found["list"]]
        stop = start + len(calls)
        part = "" if len(calls) == whole else f"[{start or ''}:{'' if stop == whole else stop}]"
        each = unique("layer", taken)
        rolled.append(f"for {each} in {found['list']}{part}:")
        rolled.append(f"    {found['targets']} = {each}{found['arguments']}")
    return rolled
