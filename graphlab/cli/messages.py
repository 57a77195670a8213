"""Exit statuses, and the lines that report errors and warnings."""

import sys

from graphlab.errors import Problem

# The same as for cmp and diff, so that a script can tell "the models differ" from "the comparison failed".
DIFFERENT, FAILED, INTERRUPTED = 1, 2, 130
SUGGESTIONS = {
    "add_batch_axis": "Save the array with a batch axis as its first axis.",
    "transpose_input": "Save the array transposed, with the shape {shape}.",
    "pass_array": "Give an .npy or .npz file.",
    "pass_extensions": "Pass the library that implements it: --extension LIBRARY.",
    "pass_module": "Export it from PyTorch to ONNX, and use that file.",
    "pass_weights": "If the weights are in another place, pass --weights FILE.",
    "view_only": "",
}
"""The command line's words for each `Suggestion.code`. Advice on edits is kept: scripts can follow it."""


def say(level: str, message: object, wording: dict[str, str]) -> None:
    text = message._message(wording) if isinstance(message, Problem) else str(message)
    print(f"graphlab: {level}:", *text.splitlines(), file=sys.stderr)
