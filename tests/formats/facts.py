"""What must survive a trip through a file, as plain values to compare."""

import hashlib
from pathlib import Path

import numpy as np
import openvino as ov

import graphlab
from graphlab.graph.control_flow import all_ops
from graphlab.opset.dtypes import numpy_dtype
from graphlab.opset.traits import CONTROL_FLOW

FRUIT = Path(graphlab.__file__).parent / "examples" / "fruit.xml"
OPENS = [
    "SampLeNet.v10.xml",
    "face-detection-adas-0001.v10-fp16.xml",
    "face-detection-adas-0001.v11-fp16.xml",
    "face-detection-adas-0001.v11-int8.xml",
    "landmarks-regression-retail-0009.v11-fp32.xml",
    "loop_2d_add.xml",
    "micro_speech_quantized.tflite",
    "person-reidentification-retail-0288.v11-fp16.xml",
    "point_history_classifier_lstm.onnx",
    "samplenet.onnx",
    "samplenet.pb",
    "samplenet.pdmodel",
    "summator.xml",
]


def plain_read(path):
    return ov.Core().read_model(path, config={"ENABLE_MMAP": False})


def constants(model):
    """The type, shape and bytes of each constant, whatever its name."""
    return sorted(
        (op.get_element_type().to_string(), str(op.shape), hashlib.sha1(op.data.tobytes()).hexdigest())
        for op in all_ops(model)
        if op.get_type_name() == "Constant"
    )


def nodes(model):
    return {
        op.get_friendly_name(): (
            op.get_type_name(),
            [(source.get_node().get_friendly_name(), source.get_index()) for source in op.input_values()],
            [(port.get_element_type().to_string(), sorted(port.get_names())) for port in op.outputs()],
            None if op.get_type_name() in CONTROL_FLOW else str(op.get_type_info()),
        )
        for op in all_ops(model)
    }


def interface(model):
    ports = [*model.inputs, *model.outputs]
    return {
        "ports": [(port.get_names(), port.get_element_type(), port.get_partial_shape()) for port in ports],
        "layouts": [str(parameter.layout) for parameter in model.get_parameters()],
        "state": sorted(variable.get_info().variable_id for variable in model.get_variables()),
        "sinks": len(model.sinks),
    }


def metadata(model):
    def plain(value):
        if hasattr(value, "items"):
            return {key: plain(item) for key, item in value.items() if key != "__weights_path"}
        return str(getattr(value, "value", value))

    return plain(model.get_rt_info())


def outputs(model, steps=1):
    """What plain OpenVINO computes for seeded inputs, at the last of `steps` runs."""
    random = np.random.default_rng(0)
    inputs = [
        random.uniform(
            0, 100, [axis.get_length() if axis.is_static else 1 for axis in port.partial_shape]
        ).astype(numpy_dtype(port.element_type))
        for port in model.inputs
    ]
    settings = {"INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": 1}
    request = ov.Core().compile_model(model, "CPU", settings).create_infer_request()
    return [request.infer(inputs).to_tuple() for _ in range(steps)][-1]


def pair(xml):
    return xml.read_bytes(), xml.with_suffix(".bin").read_bytes()
