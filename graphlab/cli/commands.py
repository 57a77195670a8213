"""The commands that work on a model."""

import argparse
import json
import math
import runpy
import sys
import traceback
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

import graphlab as gl
from graphlab.analysis import summary
from graphlab.analysis.measure.metrics import METRICS
from graphlab.cli.messages import DIFFERENT
from graphlab.errors import GraphlabError
from graphlab.formats.registry import SESSION, format_of


def _load(path: str, args: argparse.Namespace) -> "gl.Session":
    return gl.load(path, weights=getattr(args, "weights", None), extensions=args.extension)


def info(args: argparse.Namespace) -> None:
    s = _load(args.model, args)
    print(json.dumps(summary.info(s._graph, s.normalizations), indent=2) if args.json else s)


def draw(args: argparse.Namespace) -> None:
    _load(args.model, args).draw(args.out)


def apply(args: argparse.Namespace) -> None:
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


def compare(args: argparse.Namespace) -> int:
    original, changed = _load(args.a, args), _load(args.b, args)
    options = {"adapt": args.adapt, "rtol": args.rtol, "atol": args.atol, "device": args.device}
    comparison = changed.compare(_read_inputs(args.input), other=original, **options)
    print(comparison)
    differences = [] if args.adapt else _interface_changes(original, changed)
    if differences:
        print(f"B is not a drop-in replacement for A: {'; '.join(differences)}.")
    return 0 if comparison.equal and not differences else DIFFERENT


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


def evaluate(args: argparse.Namespace) -> None:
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
        if other:
            print(f"'current' is '{args.model}', and the other model is '{args.other}'.")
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
