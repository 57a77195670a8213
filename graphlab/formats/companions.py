"""Which companion files a main file refers to. Each function returns none for a file of another kind."""

import ast
import json
import re
from contextlib import suppress
from pathlib import Path

from graphlab.formats.load.error_messages import weights_size
from graphlab.formats.load.paths import ir_version

_STRING = r"""("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')"""


def of_ir(xml: Path) -> list[Path]:
    """An IR does not name its .bin, so the .bin counts only if it has the length that the IR needs."""
    weights = xml.with_suffix(".bin")
    with suppress(OSError):
        if ir_version(xml) is not None and weights.stat().st_size == (weights_size(xml.read_bytes()) or 0):
            return [weights]
    return []


def of_hipdnn(graph: Path) -> list[Path]:
    with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
        uids = [int(tensor["uid"]) for tensor in json.loads(graph.read_bytes())["tensors"]]
        return [graph.with_suffix(".meta.json"), *(graph.with_suffix(f".tensor{uid}.bin") for uid in uids)]
    return []


def of_torch_source(source: Path) -> list[Path]:
    return _named_in(source, rf"^WEIGHTS = Path\(__file__\)\.with_name\({_STRING}\)$")


def of_script(script: Path) -> list[Path]:
    files = _named_in(script, rf"\bHERE / {_STRING}")
    return [*files, *(weights for file in files if file.suffix == ".xml" for weights in of_ir(file))]


def _named_in(source: Path, pattern: str) -> list[Path]:
    """Only the generated expression counts. A user's own code can mention the same file name."""
    with suppress(OSError, ValueError, SyntaxError):
        literals = re.findall(pattern, source.read_text("utf-8"), re.MULTILINE)
        return [source.with_name(ast.literal_eval(literal)) for literal in literals]
    return []
