"""Session files and journals of format version 1 open with the results that graphlab 0.1.0 gave them.

That holds at every position in their history, also where an edit now means something else. If a test here
fails, fix the reader. Never write the samples or their expected results again with later code.
"""

import hashlib
import json
import os
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import openvino as ov
import pytest

import graphlab as gl

SAMPLES = Path(__file__).parent / "version_1"
CORE = ov.Core()
# The second setting keeps the CPU plugin from quantizing the activations that meet INT8 weights.
EXACT = {"INFERENCE_PRECISION_HINT": "f32", "DYNAMIC_QUANTIZATION_GROUP_SIZE": 0, "INFERENCE_NUM_THREADS": 1}


def names(kind):
    return sorted(file.stem for file in (SAMPLES / "expected" / kind).glob("*.json"))


def read_json(file):
    return json.loads(file.read_text(encoding="utf-8"))


def plain(value):
    """An attribute or runtime info as JSON data that equals itself, NaN included."""
    if isinstance(value, ov.OVAny):
        return plain(value.value)
    if isinstance(value, dict | ov.RTMap):
        return {key: plain(item) for key, item in sorted(value.items())}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float):
        return value if np.isfinite(value) else str(value)
    return value if value is None or isinstance(value, int | str) else str(value)


def signature(tensor):
    return f"{tensor.dtype} {None if tensor.shape is None else list(tensor.shape)}"


class RollBack(Exception):
    pass


def frozen_mark(s, node):
    """Whether a frozen node is locked shows only when an edit to it is refused."""
    try:
        with s.transaction():
            if node.type == "Constant":
                s.set_value(node.outputs[0], node.outputs[0].value)
            else:
                s.set_attrs(node, **node.attrs)
            raise RollBack
    except gl.FrozenError:
        return "locked"
    except (RollBack, gl.EditError):
        return "frozen"


def describe_node(s, node):
    facts = {
        "type": f"{node.version}.{node.type}",
        "attrs": plain(node.attrs),
        "inputs": [f"{tensor.node.name}:{tensor.index}" for tensor in node.inputs],
        "outputs": [signature(tensor) for tensor in node.outputs],
        "parent": node.parent and node.parent.name,
        "mark": node.frozen and frozen_mark(s, node),
    }
    if node.type == "Constant":
        facts["sha256"] = hashlib.sha256(node.outputs[0].value.tobytes()).hexdigest()[:12]
    return {key: value for key, value in facts.items() if value}


def describe(s):
    """All that a sample must keep at one position, except the values of its outputs."""
    model = s.to_openvino()
    stored = Counter()
    for op in model.get_ops():
        if op.get_type_name() == "Constant":
            stored[op.get_element_type().get_type_name()] += op.get_byte_size()
    return {
        "inputs": [f"{tensor.name} {signature(tensor)}" for tensor in s.inputs],
        "outputs": [f"{t.name} {signature(t)} from {t.node.name}:{t.index}" for t in s.outputs],
        "port names": [sorted(port.get_names()) for port in (*model.inputs, *model.outputs)],
        "input shapes": [f"{each.get_partial_shape()} {each.layout}" for each in model.get_parameters()],
        "state": sorted(variable.get_info().variable_id for variable in model.get_variables()),
        # OpenVINO's reader notes where it found the weights.
        "rt_info": {key: item for key, item in plain(model.get_rt_info()).items() if key != "__weights_path"},
        "constant bytes": dict(sorted(stored.items())),
    } | {f"node {node.name}": describe_node(s, node) for node in s.find()}


def infer(s, folder):
    """The flat outputs of the exported file in two calls, which cover a state and both branches of an If."""
    s.export(folder / "exported.xml")
    model = CORE.read_model((folder / "exported.xml").read_bytes(), (folder / "exported.bin").read_bytes())
    request = CORE.compile_model(model, "CPU", EXACT).create_infer_request()
    outputs = []
    for call, values in enumerate(read_json(SAMPLES / "inputs.json")):
        inputs = []
        for number, port in enumerate(model.inputs):
            shape = [axis.get_length() if axis.is_static else 2 for axis in port.get_partial_shape()]
            dtype = port.get_element_type().to_dtype()
            fill = call == 0 if dtype.kind == "b" else np.roll(values, number)
            inputs.append(np.resize(fill, shape).astype(dtype))
        outputs += [array.astype(float).ravel() for array in request.infer(inputs).to_tuple()]
    return outputs


def check_history(s, expected, folder):
    """Each expected position lists what differs from the one before. Null stands for a node that is gone."""
    positions, states, state = expected["positions"], [], {}
    for position in positions:
        state = {key: value for key, value in (state | position["changes"]).items() if value is not None}
        states.append(state)

    def check(number):
        assert [str(edit.verb) for edit in s.history] == [each["verb"] for each in positions[1 : number + 1]]
        assert describe(s) == states[number], f"at position {number}"

    check(expected["opens at"])
    for number in reversed(range(expected["opens at"])):
        s.undo()
        check(number)
    with pytest.raises(gl.EditError):
        s.undo()
    for number, position in enumerate(positions):
        if number:
            s.redo()
            check(number)
        for got, wanted in zip(infer(s, folder), position["values"], strict=True):
            tolerance = 1e-4 * max(1, np.abs(wanted).max())
            np.testing.assert_allclose(got, wanted, rtol=0, atol=tolerance, err_msg=f"at position {number}")
    with pytest.raises(gl.EditError):
        s.redo()


def install_journal(name, folder, cache):
    """Copy a journal and its source to where graphlab 0.1.0 would have left them. Returns the source.

    The fingerprint of a small source is its size and CRC-32, so it stays true. A journal's age is the
    modification time of its folder, which is new here.
    """
    sample = SAMPLES / "journals" / name
    shutil.copytree(sample / "source", folder, copy_function=shutil.copyfile)
    first, rest = (sample / "journal" / "log.jsonl").read_bytes().split(b"\n", 1)
    head = json.loads(first)
    source = folder / head["source"]
    key = hashlib.sha256(os.fsencode(os.path.realpath(source))).hexdigest()[:24]
    journal = cache / "journals" / key / "0a1b2c3d4242-5e6f7a8b"
    shutil.copytree(sample / "journal", journal, copy_function=shutil.copyfile)
    (journal / "log.jsonl").write_bytes(json.dumps(head | {"source": str(source)}).encode() + b"\n" + rest)
    os.utime(journal)
    return source


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GRAPHLAB_CACHE_DIR", str(tmp_path / "cache"))


def test_every_sample_has_expected_results():
    for kind in ("sessions", "journals"):
        assert names(kind)
        assert names(kind) == sorted(sample.stem for sample in (SAMPLES / kind).glob("[!.]*"))


@pytest.mark.parametrize("name", names("sessions"))
def test_session_file(name, tmp_path):
    file = shutil.copyfile(SAMPLES / "sessions" / f"{name}.graphlab", tmp_path / f"{name}.graphlab")
    check_history(gl.load(file), read_json(SAMPLES / "expected" / "sessions" / f"{name}.json"), tmp_path)


@pytest.mark.parametrize("name", names("journals"))
def test_journal(name, tmp_path):
    source = install_journal(name, tmp_path / "models", tmp_path / "cache")
    expected = read_json(SAMPLES / "expected" / "journals" / f"{name}.json")
    check_history(gl.load(source, restore=True), expected, tmp_path)
