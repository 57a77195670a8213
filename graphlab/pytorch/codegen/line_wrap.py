"""Wrapping long lines of generated code at their brackets."""

import re
from itertools import pairwise

WIDTH = 110
_TOKEN = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[][(){},]""")


def wrap(line: str) -> str:
    if len(line) <= WIDTH:
        return line
    widest: list[int] = []
    cuts: list[int] = []
    depth = 0
    for token in _TOKEN.finditer(line):
        if token[0] in "([{":
            depth += 1
            cuts = [token.start()] if depth == 1 else cuts
        elif token[0] == "," and depth == 1:
            cuts.append(token.start())
        elif token[0] in ")]}":
            depth -= 1
            if depth == 0 and token.start() - cuts[0] > (widest[-1] - widest[0] if widest else 1):
                widest = [*cuts, token.start()]
    if not widest:
        return line
    indent = line[: len(line) - len(line.lstrip())]
    inside = [f"{indent}    {line[widest[0] + 1 : widest[-1]]}"]
    if len(inside[0]) > WIDTH and len(widest) > 2:
        parts = (line[start + 1 : stop].strip() for start, stop in pairwise(widest))
        inside = [f"{indent}    {part}," for part in parts if part]
    return "\n".join([line[: widest[0] + 1], *map(wrap, inside), indent + line[widest[-1] :]])
