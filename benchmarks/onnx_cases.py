"""ONNX's own operator cases, through OpenVINO's reader and `to_torch()`, with no fallback.

A case counts if OpenVINO reads it and gives the expected outputs on the CPU, in f32. The module is held to
the same test: equal shapes, equal integers, and floats within the case's tolerance. That is at least 1e-3
relative and 1e-5 absolute, and ten times or more for results that ONNX computed in 16 bits.

- right: the module gives the expected outputs;
- refused: `to_torch()` raises an `ExportError` that names the operator;
- failed: any other exception;
- wrong: other outputs, without an error.

`python -m benchmarks.onnx_cases [PART_OF_A_NAME ...]` prints the tally. It exits with 1 if under 97% are
right, or any case failed or is wrong. With `--sample N`, it takes N cases by a fixed seed.
"""

import argparse
import multiprocessing
import os
import random
import sys
import warnings
from collections import Counter
from multiprocessing.connection import Connection
from typing import Any

os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"

import numpy as np
import onnx
import openvino as ov
import torch

from graphlab.errors import ExportError
from graphlab.graph.graph import Graph
from graphlab.pytorch.to_torch.module import to_torch

VERDICTS = ("right", "refused", "failed", "wrong")
NOT_COUNTED = "not run correctly by OpenVINO"
Verdict = tuple[str, str]


def _array(value: Any) -> np.ndarray:
    return onnx.numpy_helper.to_array(value) if isinstance(value, onnx.TensorProto) else np.asarray(value)


def _for_openvino(array: np.ndarray, element: ov.Type) -> ov.Tensor:
    if array.dtype.kind in "fiub" and array.dtype.isbuiltin == 1:
        return ov.Tensor(np.array(array, order="C"))
    tensor = ov.Tensor(element, array.shape)
    tensor.data.reshape(-1).view(np.uint8)[:] = np.frombuffer(
        onnx.numpy_helper.from_array(array).raw_data, np.uint8
    )
    return tensor


def _from_openvino(tensor: ov.Tensor, like: np.ndarray) -> np.ndarray:
    if like.dtype.isbuiltin == 1 or tensor.element_type.bitwidth > 16:
        return tensor.data
    kind = onnx.helper.np_dtype_to_tensor_dtype(like.dtype)
    return _array(onnx.helper.make_tensor("", kind, list(tensor.shape), tensor.data.tobytes(), raw=True))


def _for_torch(array: np.ndarray) -> torch.Tensor:
    if array.dtype.isbuiltin == 1:
        return torch.from_numpy(array.copy())
    name = array.dtype.name
    dtype = (
        torch.uint8 if name.startswith("uint") else torch.int8 if name.startswith("int") else torch.float32
    )
    return torch.from_numpy(array.astype(np.float32)).to(dtype)


def _difference(found: list[np.ndarray], expected: list[np.ndarray], case: Any) -> str | None:
    if len(found) != len(expected):
        return f"{len(found)} outputs, not {len(expected)}"
    for index, (got, wanted) in enumerate(zip(found, expected, strict=True)):
        if got.shape != wanted.shape:
            return f"output {index} has shape {got.shape}, not {wanted.shape}"
        if wanted.dtype.kind in "iubOU":
            equal = np.array_equal(got, wanted)
        else:
            coarse = {"float16": 1e-2, "bfloat16": 2e-2}.get(wanted.dtype.name, 0)
            rtol, atol = max(case.rtol, 1e-3, coarse), max(case.atol, 1e-5, coarse / 10)
            equal = np.allclose(got.astype(float), wanted.astype(float), rtol, atol, equal_nan=True)
        if not equal:
            return f"output {index} is {got.ravel()[:8]}, not {wanted.ravel()[:8]}"
    return None


def _read(core: ov.Core, case: Any) -> tuple[ov.Model, list[np.ndarray], list[np.ndarray]] | None:
    """The model with its inputs and expected outputs, if OpenVINO gives those."""
    try:
        model = core.read_model(case.model.SerializeToString(), b"")
        given, expected = ([_array(value) for value in values] for values in case.data_sets[0])
        named = dict(zip((x.name for x in case.model.graph.input), given, strict=True))
        inputs = [next(named[name] for name in port.get_names() if name in named) for port in model.inputs]
        settings = {"INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": 1}
        request = core.compile_model(model, "CPU", settings).create_infer_request()
        request.infer(
            [_for_openvino(x, port.element_type) for x, port in zip(inputs, model.inputs, strict=True)]
        )
        found = [_from_openvino(x, like) for x, like in zip(request.output_tensors, expected, strict=True)]
        return None if _difference(found, expected, case) else (model, inputs, expected)
    except Exception:
        return None


def _judge(model: ov.Model, inputs: list[np.ndarray], expected: list[np.ndarray], case: Any) -> Verdict:
    try:
        outputs = to_torch(Graph(model))(*map(_for_torch, inputs))
    except ExportError as error:
        return "refused", str(error).partition("no translation for ")[2].partition(" at ")[0]
    except Exception as error:
        return "failed", f"{type(error).__name__}: {error}"
    tensors = outputs if isinstance(outputs, tuple) else (outputs,)
    for index, (tensor, wanted) in enumerate(zip(tensors, expected, strict=False)):
        if wanted.dtype.isbuiltin == 1 and str(tensor.dtype) != f"torch.{wanted.dtype}":
            declared = model.output(index).element_type.to_dtype()
            if str(tensor.dtype) != f"torch.{declared}":
                return "wrong", f"output {index} is {tensor.dtype}, not {wanted.dtype}"
    found = [(x.double() if x.is_floating_point() else x).detach().numpy() for x in tensors]
    difference = _difference(found, expected, case)
    return ("wrong", difference) if difference else ("right", "")


def _work(cases: list[Any], pipe: Connection) -> None:
    core = ov.Core()
    torch.set_num_threads(1)
    for case in cases:
        read = _read(core, case)
        pipe.send(read is not None)
        if read:
            pipe.send(_judge(*read, case))


def tally(parts: list[str], sample: int | None = None) -> dict[str, Verdict]:
    """Each case's verdict, with its reason. They run in another process, which some of them end."""
    from onnx.backend.test.case.node import collect_testcases

    warnings.simplefilter("ignore")
    cases = [
        case for case in collect_testcases(None) if not parts or any(part in case.name for part in parts)
    ]
    if sample is not None:
        cases = random.Random(0).sample(cases, min(sample, len(cases)))
    verdicts: list[Verdict] = []
    context = multiprocessing.get_context("fork")
    while len(verdicts) < len(cases):
        receiver, sender = context.Pipe(duplex=False)
        worker = context.Process(target=_work, args=(cases[len(verdicts) :], sender))
        worker.start()
        sender.close()
        counts = False
        try:
            while len(verdicts) < len(cases):
                counts = receiver.recv()
                verdicts.append(receiver.recv() if counts else (NOT_COUNTED, ""))
                counts = False
        except EOFError:
            verdicts.append(("failed", "the process ended") if counts else (NOT_COUNTED, ""))
        worker.join()
    return {case.name: verdict for case, verdict in zip(cases, verdicts, strict=True)}


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--sample", type=int)
    verdicts = tally(**vars(parser.parse_args()))
    counts = Counter(verdict for verdict, _ in verdicts.values())
    total = len(verdicts) - counts[NOT_COUNTED]
    print(f"OpenVINO runs {total:,} of {len(verdicts):,} cases correctly. Through `to_torch()` these are:\n")
    print("| Verdict | Cases | Share |\n|---|---|---|")
    for verdict in VERDICTS:
        print(f"| {verdict} | {counts[verdict]:,} | {counts[verdict] / max(total, 1):.1%} |")
    print()
    for reason, count in Counter(
        reason for verdict, reason in verdicts.values() if verdict == "refused"
    ).items():
        print(f"- refused: {reason} ({count})")
    for name, (verdict, reason) in verdicts.items():
        if verdict in ("failed", "wrong"):
            print(f"- {verdict}: {name}: {reason[:200]}")
    return int(counts["right"] < 0.97 * total or counts["failed"] + counts["wrong"] > 0)


if __name__ == "__main__":
    sys.exit(main())
