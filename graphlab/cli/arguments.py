"""The arguments and the help of each command."""

import argparse
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import NoReturn

from graphlab.analysis.measure.metrics import METRICS
from graphlab.cli.commands import apply, compare, draw, evaluate, info
from graphlab.cli.jupyter import NOTEBOOKS, lab
from graphlab.cli.messages import FAILED, say
from graphlab.formats.ir.precision import PRECISIONS
from graphlab.formats.registry import EXPORTABLE, FORMATS, READABLE, SESSION, list_formats

_MODEL = f"a model: {list_formats(READABLE)}"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        say("error", f"{message}. See '{self.prog} --help'.", {})
        self.exit(FAILED)


def _tolerance(text: str) -> float:
    with suppress(ValueError):
        if float(text) >= 0:
            return float(text)
    raise argparse.ArgumentTypeError(f"{text!r} is not a number of 0 or more")


def _port(text: str) -> int:
    if text.isdecimal() and int(text) < 2**16:
        return int(text)
    raise argparse.ArgumentTypeError(f"{text!r} is not a number from 0 to 65535")


def parser() -> argparse.ArgumentParser:
    root = _Parser(
        prog="graphlab",
        description="Inspect, edit and check OpenVINO models.",
        epilog="Exit status: 0 on success, 1 if compared models differ, 2 on an error.",
    )
    root.add_argument("--version", action="version", version=f"graphlab {version('graphlab')}")
    commands = root.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, run: Callable, purpose: str, details: str, example: str) -> Callable:
        description = f"{purpose[0].upper()}{purpose[1:]}. {details}"
        epilog = f"Example: {example}"
        subparser = commands.add_parser(name, help=purpose, description=description, epilog=epilog)
        subparser.set_defaults(run=run)
        if name in ("info", "draw", "apply"):
            subparser.add_argument("--weights", metavar="FILE", help="the .bin, if it is not beside the .xml")
        if name != "lab":
            text = "a library of custom operators; may be given more than once"
            subparser.add_argument("--extension", metavar="LIBRARY", action="append", default=[], help=text)
        return subparser.add_argument

    add = command(
        "lab",
        lab,
        "open JupyterLab on a notebook for a model, or on the tour",
        f"Notebooks go in ./{NOTEBOOKS}, and are never overwritten. Options after -- go to JupyterLab.",
        "graphlab lab model.xml --port 8890",
    )
    add("model", metavar="MODEL", nargs="?", help=_MODEL)
    add("--port", type=_port, help="the port to listen on; 0 picks a free one")
    add("--no-browser", action="store_true", help="only print the address")

    add = command(
        "info",
        info,
        "describe a model",
        "Shows its inputs, outputs, operators, size and input normalization.",
        "graphlab info model.xml --json",
    )
    add("model", metavar="MODEL", help=_MODEL)
    add("--json", action="store_true", help="print JSON, with each tensor's name, type, shape and bytes")

    add = command(
        "draw",
        draw,
        "draw a model's graph to a file",
        "Normalization is highlighted, and a large model is drawn as its groups.",
        "graphlab draw model.xml graph.svg",
    )
    add("model", metavar="MODEL", help=_MODEL)
    add("out", metavar="OUT", help=list_formats([FORMATS["image"]]))

    add = command(
        "apply",
        apply,
        "run a script of edits on a model and write the result",
        "The script is ordinary Python, so run only one that you trust. If it fails, nothing is written.",
        "graphlab apply edits.py model.xml edited.xml",
    )
    add("script", metavar="SCRIPT", help="a Python file that defines edit(s), as Session.script() writes it")
    add("model", metavar="MODEL", help=_MODEL)
    add("out", metavar="OUT", help=f"{list_formats([*EXPORTABLE, SESSION])}; may be MODEL itself")
    add("--precision", choices=PRECISIONS, help="convert the weights (default: leave them as they are)")

    add = command(
        "compare",
        compare,
        "run two models on the same inputs and compare their outputs",
        "Exit status: 0 if they agree, 1 if they differ, 2 on an error.",
        "graphlab compare model.xml edited.xml --atol 1e-3",
    )
    add("a", metavar="A", help="the original model")
    add("b", metavar="B", help="the changed model")
    text = "A's inputs: an image, an .npy array, or an .npz of arrays by name (default: seeded values)"
    add("--input", metavar="FILE", type=Path, help=text)
    add("--rtol", type=_tolerance, help="relative tolerance (default: allow for rounding)")
    add("--atol", type=_tolerance, help="absolute tolerance (default: allow for rounding)")
    add("--device", default="CPU", help="the OpenVINO device (default: %(default)s)")
    text = "test B as a drop-in replacement: it gets exactly A's inputs, and must have the same names"
    add("--no-adapt", dest="adapt", action="store_false", help=text)

    add = command(
        "evaluate",
        evaluate,
        "score a model on a data set",
        "Shows the score, size and latency. For a .graphlab file, it shows those of each checkpoint too.",
        "graphlab evaluate model-int8.xml validation/ --other model.xml",
    )
    add("model", metavar="MODEL", help=_MODEL)
    text = "a folder of images whose subfolders are the classes, an .npz or .npy file, or a .txt file"
    add("data", metavar="DATA", type=Path, help=text)
    text = "the class of each sample: an .npy array, or text with one integer on each line"
    add("--labels", metavar="FILE", type=Path, help=text)
    add("--metric", choices=METRICS, help="default: accuracy with labels, and sqnr without")
    add(
        "--other",
        metavar="MODEL",
        help="the reference for sqnr, cosine and agreement, or a second model to score",
    )
    add("--output", metavar="NAME", help="the output to score (default: the first)")
    add("--batch-size", metavar="N", type=int, help="samples in a batch (default: as many as suit the model)")
    add("--device", default="CPU", help="the OpenVINO device (default: %(default)s)")
    add("--json", action="store_true", help="print JSON")
    return root
