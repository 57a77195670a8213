"""The text of one `forward` method."""

import ast
import keyword
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from itertools import groupby

from graphlab.pytorch.codegen.identifiers import unique
from graphlab.pytorch.codegen.ir import MARK, Program, Routine, Statement

_BRIEF = 72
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
    """The signature and the lines of the body. `members` has the text of each mark that is no variable."""
    statements = _merged(routine, members)
    names = {**members, **_variable_names(program, routine, statements, reserved)}

    def spell(text: str) -> str:
        return MARK.sub(lambda found: names[found[0]], text)

    lines = [spell(f"{', '.join(statement.targets)} = {statement.text}") for statement in statements]
    returned = spell(", ".join(routine.outputs))
    if routine.tupled and len(routine.outputs) < 2:
        returned = f"({returned},)" if returned else "()"
    lines = _rolled(lines, lengths, {*names.values(), *reserved})
    if lines and lines[-1].startswith(f"{returned} = ") and statements[-1].targets[:1] == routine.outputs:
        returned = lines.pop().removeprefix(f"{returned} = ")
    kinds = {"v": "Tensor", "n": "int"}
    parameters = "".join(f", {names[mark]}: {kinds[mark[1]]}" for mark in routine.inputs)
    results = ", ".join(kinds[mark[1]] for mark in routine.outputs)
    annotation = results if len(routine.outputs) == 1 and not routine.tupled else f"tuple[{results or '()'}]"
    return [f"def forward(self{parameters}) -> {annotation}:", *lines, f"return {returned}"]


def _merged(routine: Routine, members: dict[str, str]) -> list[Statement]:
    """The statements, with values that are used once, and at once, written where they are used."""
    uses = Counter(mark for statement in routine.statements for mark in MARK.findall(statement.text))
    uses.update(routine.outputs)
    merged: list[Statement] = []
    for statement in routine.statements:
        while merged and len(merged[-1].targets) == 1:
            before, mark = merged[-1], merged[-1].targets[0]
            if uses[mark] != 1 or mark[1] == "s" or mark not in statement.text or " if " in statement.text:
                break
            # Submodules keep a line each: they are what a consumer looks for.
            if before.marks("b") or statement.marks("b") or (before.marks("l") and statement.marks("l")):
                break
            text = _substitute(statement.text, mark, before.text)
            if len(MARK.sub(lambda found: members.get(found[0], "value"), text)) > _BRIEF:
                break
            merged.pop()
            statement = replace(statement, text=text)
        merged.append(statement)
    return merged


def _substitute(text: str, mark: str, expression: str) -> str:
    before, _, after = text.partition(mark)
    tree = ast.parse(MARK.sub("x", expression), mode="eval").body
    whole = before.endswith(("(", "[", ", ", "=")) and after.startswith((",", ")", "]"))
    closed = isinstance(tree, ast.Call | ast.Attribute | ast.Subscript | ast.Name)
    product = isinstance(tree, ast.BinOp) and isinstance(tree.op, ast.Mult | ast.Div | ast.MatMult)
    term = (before, after[:3]) in (("", " + "), ("", " - ")) or (before.endswith(" + ") and not after)
    return (
        f"{before}{expression}{after}"
        if whole or closed or (product and term)
        else f"{before}({expression}){after}"
    )


def _variable_names(
    program: Program, routine: Routine, statements: list[Statement], reserved: Collection[str]
) -> dict[str, str]:
    """Names are used again as soon as their values are not needed, which also frees those."""
    last = {mark: place for place, statement in enumerate(statements) for mark in statement.reads}
    last.update(dict.fromkeys(routine.outputs, len(statements)))
    names: dict[str, str] = {}
    live = set(reserved)

    def claim(mark: str, *wishes: str | None) -> None:
        offered = [wish for wish in (*wishes, *"xyzuvw") if wish]
        names[mark] = (
            unique(offered[0], live)
            if wishes and wishes[0]
            else next((w for w in offered if w not in live and not keyword.iskeyword(w)), unique("x", live))
        )
        live.add(names[mark])

    for place, mark in enumerate(routine.inputs):
        streams = place == 0 and mark[1] == "v" and mark not in program.main.inputs
        claim(mark, None if streams else program.hints.get(mark))
    for place, statement in enumerate(statements):
        live.difference_update(names[mark] for mark in statement.reads if last[mark] == place)
        for target in statement.targets:
            if target[1] != "s" and target not in last:
                names[target] = "_"
            elif target[1] != "s":
                lasting = last[target] > place + 2 and len(statement.targets) == 1
                claim(target, program.hints.get(target), *_wishes(program, statement, names, lasting))
    return names


def _wishes(program: Program, statement: Statement, names: dict[str, str], lasting: bool) -> list[str]:
    """The main stream is `x`. A side branch is named after its layer, or keeps the name of its operand."""
    layers = [program.layers[mark].name.lower() for mark in statement.marks("l")]
    if layers or statement.marks("b"):
        return ["x", *(name for name in layers if lasting and name.isidentifier())]
    operands = [mark for mark in statement.reads[:1] if mark[1] == "v" and mark not in program.main.inputs]
    return ["x", *(names[mark] for mark in operands)]


def _rolled(lines: list[str], lengths: dict[str, int], taken: set[str]) -> list[str]:
    """The lines, with like calls of successive members of a list written as a loop."""

    def likeness(numbered: tuple[int, str]) -> object:
        found = _CALL_BY_INDEX.fullmatch(numbered[1])
        return (
            (*found.group("targets", "list", "arguments"), int(found["index"]) - numbered[0])
            if found
            else numbered
        )

    rolled = []
    for _, run in groupby(enumerate(lines), likeness):
        like = [line for _, line in run]
        found = _CALL_BY_INDEX.fullmatch(like[0])
        if not found or len(like) < max(min(lengths[found["list"]], 3), 2):
            rolled += like
            continue
        start, whole = int(found["index"]), lengths[found["list"]]
        stop = start + len(like)
        part = "" if len(like) == whole else f"[{start or ''}:{'' if stop == whole else stop}]"
        each = unique("layer", taken)
        rolled += [
            f"for {each} in {found['list']}{part}:",
            f"    {found['targets']} = {each}{found['arguments']}",
        ]
    return rolled
