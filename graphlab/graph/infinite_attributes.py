"""Infinite attributes, such as the `max` of a Clamp. OpenVINO 2025.4 writes `inf`, and reads it as 0.

On such a release, a number near the largest float takes its place in the file. It gives the same results,
and graphlab reads it as infinity again.
"""

import math
import re
from functools import cache
from pathlib import Path

import openvino as ov

from graphlab.graph.control_flow import all_ops
from graphlab.opset import schema

# This differs from the largest float, which ONNX's reader uses for a Clip without a bound.
_FINITE = 1.797693134862e308
_PROBE = b"""<net name="probe" version="11"><layers>
<layer id="0" name="x" type="Parameter" version="opset1"><data shape="" element_type="f32"/>
<output><port id="0" precision="FP32"/></output></layer>
<layer id="1" name="elu" type="Elu" version="opset1"><data alpha="inf"/>
<input><port id="0"/></input><output><port id="1" precision="FP32"/></output></layer>
<layer id="2" name="y" type="Result" version="opset1"><input><port id="0"/></input></layer>
</layers><edges><edge from-layer="0" from-port="0" to-layer="1" to-port="0"/>
<edge from-layer="1" from-port="1" to-layer="2" to-port="0"/></edges></net>"""


@cache
def _reads_infinity() -> bool:
    return math.isinf(ov.Core().read_model(_PROBE, b"").get_ordered_ops()[1].get_attributes()["alpha"])


def _would_be_misread(xml: bytes) -> bool:
    return b'inf"' in xml and not _reads_infinity()


def needs_read_ir(xml: bytes) -> bool:
    """Whether `read_ir` may give another model than OpenVINO's reader alone."""
    return b"%r" % _FINITE in xml or _would_be_misread(xml)


def read_ir(core: ov.Core, xml: bytes, weights: ov.Tensor | bytes) -> ov.Model:
    """`core.read_model`, which keeps infinite attributes on every release."""
    if not needs_read_ir(xml):
        return core.read_model(xml, weights)
    model = core.read_model(_with_finite_attributes(xml), weights)
    for op in all_ops(model):
        for name in _float_attributes(schema.operator_of(op)):
            if abs(value := op.get_attributes()[name]) == _FINITE:
                op.set_attribute(name, math.copysign(math.inf, value))
    return model


def make_readable(file: Path) -> None:
    """Rewrite an .xml if the installed OpenVINO would misread it."""
    if _would_be_misread(xml := file.read_bytes()):
        file.write_bytes(_with_finite_attributes(xml))


def _float_attributes(operator: schema.OpSchema | None) -> list[str]:
    attributes = operator.attributes.values() if operator else ()
    return [each.name for each in attributes if each.kind == "float" and not each.many]


def _with_finite_attributes(xml: bytes) -> bytes:
    versions = (version for op_type in schema.types() for version in schema.versions(op_type))
    names = "|".join({name for version in versions for name in _float_attributes(version)})
    infinite = re.compile(rf'(\s(?:{names})="-?)inf"'.encode())
    return re.sub(rb"<data\s[^<>]*", lambda tag: infinite.sub(rb'\g<1>%r"' % _FINITE, tag[0]), xml)
