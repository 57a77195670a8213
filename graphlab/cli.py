"""The `graphlab` command."""

import argparse
import io
import json
import math
import os
import runpy
import sys
import traceback
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict
from importlib.metadata import version
from importlib.util import find_spec
from itertools import count
from pathlib import Path
from typing import Any, NoReturn
from urllib.parse import quote
from zipfile import BadZipFile

import numpy as np
from platformdirs import user_data_path

import graphlab as gl
from graphlab.analysis import summary
from graphlab.analysis.measure.metrics import METRICS
from graphlab.errors import GraphlabError, GraphlabWarning, Problem
from graphlab.formats.ir.precision import PRECISIONS
from graphlab.formats.load.paths import locate
from graphlab.formats.registry import EXPORTABLE, FORMATS, READABLE, SESSION, format_of, list_formats

# The same as for cmp and diff, so that a script can tell "the models differ" from "the comparison failed".
_DIFFERENT, _FAILED, _INTERRUPTED = 1, 2, 130
_NOTEBOOKS = "graphlab-notebooks"
_MODEL = f"a model: {list_formats(READABLE)}"
_SUGGESTIONS = {
    "add_batch_axis": "Save the array with a batch axis as its first axis.",
    "transpose_input": "Save the array transposed, with the shape {shape}.",
    "pass_array": "Give an .npy or .npz file.",
    "pass_extensions": "Pass the library that implements it: --extension LIBRARY.",
    "pass_module": "Export it from PyTorch to ONNX, and use that file.",
    "pass_weights": "If the weights are in another place, pass --weights FILE.",
    "view_only": "",
}
"""The command line's words for each `Suggestion.code`. Advice on edits is kept: scripts can follow it."""


def main(argv: Sequence[str] | None = None) -> int:
    """Runs one command and returns its exit status."""
    arguments = list(sys.argv[1:] if argv is None else argv)
    split = arguments.index("--") if arguments[:1] == ["lab"] and "--" in arguments else len(arguments)
    args = _parser().parse_args(arguments[:split], argparse.Namespace(jupyter=arguments[split + 1 :]))
    wording = _SUGGESTIONS if "weights" in args else _SUGGESTIONS | {"pass_weights": ""}
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A node's name may hold characters that the terminal's encoding lacks.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            if args.run is not _lab:
                warnings.simplefilter("always", GraphlabWarning)
                warnings.showwarning = lambda message, *_, **__: _say("warning", message, wording)
            status = args.run(args) or 0
        sys.stdout.flush()
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        # A program such as `head` closed the pipe. Python would print an error when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _FAILED
    except (GraphlabError, OSError) as error:
        _say("error", error, wording)
        return _FAILED
    except Exception:
        # A bug in graphlab. Python's own exit status for it would mean "the models differ".
        traceback.print_exc()
        return _FAILED
    return status


def _say(level: str, message: object, wording: dict[str, str]) -> None:
    text = message._message(wording) if isinstance(message, Problem) else str(message)
    print(f"graphlab: {level}:", *text.splitlines(), file=sys.stderr)


def _load(path: str, args: argparse.Namespace) -> "gl.Session":
    return gl.load(path, weights=getattr(args, "weights", None), extensions=args.extension)


def _info(args: argparse.Namespace) -> None:
    s = _load(args.model, args)
    print(json.dumps(summary.info(s._graph, s.normalizations), indent=2) if args.json else s)


def _draw(args: argparse.Namespace) -> None:
    _load(args.model, args).draw(args.out)


def _apply(args: argparse.Namespace) -> None:
    keeps_history = format_of(args.out, [SESSION])
    if keeps_history and args.precision:
        raise GraphlabError("A .graphlab file keeps the model's own precision. Leave --precision out.")
    script = Path(args.script).expanduser()
    if not script.is_file():
        raise GraphlabError(f"There is no script '{script}'.")
    if Path(args.out).expanduser().resolve() == script.resolve():
        raise GraphlabError(f"The result would replace the script '{script}'. Give OUT another name.")
    # As with `python SCRIPT`, the script may import modules from its folder.
    sys.path.insert(0, str(script.resolve().parent))
    edit = _run_user_code(script, lambda: runpy.run_path(str(script))).get("edit")
    if not callable(edit):
        raise GraphlabError(f"'{script}' has no function edit(s). Session.script() writes such a script.")
    s = _load(args.model, args)
    if s._autosave:
        s._autosave.recording = False
    if isinstance(returned := _run_user_code(script, lambda: edit(s)), gl.Session):
        s = returned
    if keeps_history:
        s.save(args.out)
    else:
        s.export(args.out, precision=args.precision)


def _run_user_code(script: Path, code: Callable[[], Any]) -> Any:
    try:
        return code()
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(script)]
        reason = str(error) if isinstance(error, GraphlabError) else f"{type(error).__name__}: {error}"
        if isinstance(error, SyntaxError) and script.suffix != ".py":
            reason += ". The arguments go in the order SCRIPT MODEL OUT."
        raise GraphlabError(f"{script}{lines[-1] if lines else ''}: {reason}") from error


def _compare(args: argparse.Namespace) -> int:
    original, changed = _load(args.a, args), _load(args.b, args)
    options = {"adapt": args.adapt, "rtol": args.rtol, "atol": args.atol, "device": args.device}
    comparison = changed.compare(_read_inputs(args.input), other=original, **options)
    print(comparison)
    differences = [] if args.adapt else _interface_changes(original, changed)
    if differences:
        print(f"B is not a drop-in replacement for A: {'; '.join(differences)}.")
    return 0 if comparison.equal and not differences else _DIFFERENT


def _interface_changes(original: "gl.Session", changed: "gl.Session") -> list[str]:
    """The differences in input and output names that would break a program written for the original."""

    def missing(tensors: list["gl.Tensor"], others: list["gl.Tensor"]) -> list[str]:
        known = {name for other in others for name in (other.name, *other._output.get_names())}
        return [tensor.name for tensor in tensors if tensor.name not in known]

    return [
        *(f"it has no input {name!r}" for name in missing(original.inputs, changed.inputs)),
        *(f"it needs the input {name!r}" for name in missing(changed.inputs, original.inputs)),
        *(f"it has no output {name!r}" for name in missing(original.outputs, changed.outputs)),
    ]


def _evaluate(args: argparse.Namespace) -> None:
    s, other = _load(args.model, args), args.other and _load(args.other, args)
    evaluation = s.evaluate(
        args.data,
        _read_labels(args.labels),
        metric=args.metric,
        output=args.output,
        other=other,
        checkpoints=True,
        batch_size=args.batch_size,
        device=args.device,
    )
    if METRICS[evaluation.metric].needs == "reference" and other is None and not s.history:
        raise GraphlabError(
            f"The metric {evaluation.metric!r} compares two models. Pass --other MODEL, or give labels."
        )
    if not args.json:
        print(evaluation)
        return
    rows = {name: asdict(row) for name, row in evaluation.items()}
    for row in rows.values():
        # JSON has no infinity, which is the SQNR of equal outputs.
        if row["score"] is not None and not math.isfinite(row["score"]):
            row["score"] = str(row["score"])
    about = {key: getattr(evaluation, key) for key in ("verdict", "notes", "metric", "samples")}
    print(json.dumps(about | {"score": rows["current"]["score"], "models": rows}, indent=2))


def _read_labels(path: Path | None) -> Any:
    if path is None or path.suffix.lower() == ".npy":
        return _read_inputs(path)
    try:
        return np.array(path.expanduser().read_text("utf-8-sig").split(), np.int64)
    except ValueError as error:
        raise GraphlabError(
            f"'{path}' must be an .npy file, or text with one integer on each line."
        ) from error


def _read_inputs(path: Path | None) -> Any:
    if path is None or path.suffix.lower() not in (".npy", ".npz"):
        return path
    try:
        stored = np.load(path.expanduser())
        if isinstance(stored, np.ndarray):
            return stored
        with stored:
            return dict(stored)
    except (ValueError, EOFError, BadZipFile) as error:
        raise GraphlabError(f"'{path}' does not hold arrays of numbers from numpy.save or savez.") from error


def _lab(args: argparse.Namespace) -> None:
    if not find_spec("jupyterlab"):
        raise GraphlabError(
            "This command needs JupyterLab, which is in the extra 'lab'. "
            'In graphlab\'s source folder, run: pip install ".[lab]"'
        )
    model = locate(args.model).resolve() if args.model else None
    root = Path.cwd() if os.access(Path.cwd(), os.W_OK) else user_data_path("graphlab")
    folder = root / _NOTEBOOKS
    folder.mkdir(parents=True, exist_ok=True)
    notebook = _notebook_for(model, folder) if model else _copy_course(folder)

    page = quote(f"/lab/tree/{_NOTEBOOKS}/{notebook.name}")
    options = [f"--ServerApp.root_dir={root}", f"--LabApp.default_url={page}"]
    if args.port is not None:
        options.append(f"--port={args.port}")
    if args.no_browser:
        options.append("--no-browser")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        # In a container root is often the only user, and Jupyter would refuse to start.
        options.append("--allow-root")

    from jupyterlab.labapp import LabApp

    LabApp.launch_instance(options + args.jupyter)


def _copy_course(folder: Path) -> Path:
    """Copies the notebooks that `folder` lacks, and returns the tour."""
    package = Path(__file__).parent
    # A wheel has them inside the package; a checkout has them beside it.
    course = package / "notebooks" if (package / "notebooks").is_dir() else package.parent / "notebooks"
    for source in course.glob("*.ipynb"):
        if not (folder / source.name).exists():
            notebook = json.loads(source.read_bytes())
            for cell in notebook["cells"]:
                # A stored image of the editor looks like the editor, but does not react to clicks.
                if cell["cell_type"] == "code":
                    cell.update(outputs=[], execution_count=None)
            (folder / source.name).write_text(json.dumps(notebook, indent=1))
    return folder / "01-tour.ipynb"


def _notebook_for(model: Path, folder: Path) -> Path:
    """The existing notebook for this model's path, or a new one. Many models are called model.xml."""
    import nbformat
    from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

    source = {"model": str(model)}
    for number in count(1):
        path = folder / f"{model.stem}{f'-{number}' if number > 1 else ''}.ipynb"
        if not path.exists():
            break
        with suppress(ValueError, LookupError, TypeError):
            if json.loads(path.read_bytes())["metadata"]["graphlab"] == source:
                return path
    cells = [
        new_markdown_cell("Run the next cell with Shift+Enter to open the editor."),
        new_code_cell(f"import graphlab as gl\n\ns = gl.load({str(model)!r})\ns"),
        new_markdown_cell("Clicks and code share one history. Compare the outputs, and export:"),
        new_code_cell("s.compare()"),
        new_code_cell(f"# s.export({model.stem + '-edited.xml'!r})"),
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": kernel, "graphlab": source}), path)
    return path


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        _say("error", f"{message}. See '{self.prog} --help'.", {})
        self.exit(_FAILED)


def _tolerance(text: str) -> float:
    with suppress(ValueError):
        if float(text) >= 0:
            return float(text)
    raise argparse.ArgumentTypeError(f"{text!r} is not a number of 0 or more")


def _port(text: str) -> int:
    if text.isdecimal() and int(text) < 2**16:
        return int(text)
    raise argparse.ArgumentTypeError(f"{text!r} is not a number from 0 to 65535")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="graphlab",
        description="Inspect, edit and check OpenVINO models.",
        epilog="Exit status: 0 on success, 1 if compared models differ, 2 on an error.",
    )
    parser.add_argument("--version", action="version", version=f"graphlab {version('graphlab')}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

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
        _lab,
        "open JupyterLab on a notebook for a model, or on the tour",
        f"Notebooks go in ./{_NOTEBOOKS}, and are never overwritten. Options after -- go to JupyterLab.",
        "graphlab lab model.xml --port 8890",
    )
    add("model", metavar="MODEL", nargs="?", help=_MODEL)
    add("--port", type=_port, help="the port to listen on; 0 picks a free one")
    add("--no-browser", action="store_true", help="only print the address")

    add = command(
        "info",
        _info,
        "describe a model",
        "Shows its inputs, outputs, operators, size and input normalization.",
        "graphlab info model.xml --json",
    )
    add("model", metavar="MODEL", help=_MODEL)
    add("--json", action="store_true", help="print JSON, with each tensor's name, type, shape and bytes")

    add = command(
        "draw",
        _draw,
        "draw a model's graph to a file",
        "Normalization is highlighted, and a large model is drawn as its groups.",
        "graphlab draw model.xml graph.svg",
    )
    add("model", metavar="MODEL", help=_MODEL)
    add("out", metavar="OUT", help=list_formats([FORMATS["image"]]))

    add = command(
        "apply",
        _apply,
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
        _compare,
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
        _evaluate,
        "score a model on a data set",
        "Shows the score, size and latency. For a .graphlab file, it shows those of each checkpoint too.",
        "graphlab evaluate model-int8.xml validation/ --other model.xml",
    )
    add("model", metavar="MODEL", help=_MODEL)
    text = "a folder of images whose subfolders are the classes, an .npz file, or an .npy array"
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
    return parser
