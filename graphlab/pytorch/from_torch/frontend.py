"""The stages of `ov.convert_model`, called one by one.

Only this module uses OpenVINO's private converter APIs: the TorchScript decoder, its table of types, and
`_offline_transformations`. `ov.convert_model` simplifies parameters away, and has no hook between its stages.
"""

import openvino as ov
import torch
from openvino import _offline_transformations as transformations
from openvino.frontend import FrontEndManager
from openvino.frontend.pytorch.ts_decoder import TorchScriptPythonDecoder
from openvino.frontend.pytorch.utils import pt_to_ov_type_map

from graphlab.pytorch.from_torch.flatten_io import ExampleCall
from graphlab.pytorch.from_torch.fold_batch_norm import fold_batch_norms
from graphlab.pytorch.from_torch.keep_parameters import find_parameters, record_roles, with_placeholders
from graphlab.pytorch.torch_internals import exposes_parameters


def translate(call: ExampleCall) -> ov.Model:
    """The module as a model with dynamic axes, in which each parameter is one constant of its own name."""
    decoder = TorchScriptPythonDecoder(
        call.module if isinstance(call.module, torch.jit.ScriptModule) else call.flattened(),
        example_input=tuple(call.copies()),
        shared_memory=False,
        trace_kwargs={"check_trace": False},
    )
    frontend = FrontEndManager().load_by_framework("pytorch")
    source = frontend.load(decoder)
    for place in source.get_inputs():
        # TorchScript numbers its names, as in `x.1`. `self` may be among the inputs under another name.
        if (tensor := call.inputs.get(min(place.get_names()).partition(".")[0])) is not None:
            source.set_partial_shape(place, ov.PartialShape([-1] * tensor.ndim))
            source.set_element_type(place, pt_to_ov_type_map.get(str(tensor.dtype), ov.Type.dynamic))
    model: ov.Model = frontend.convert(source)
    if call.inputs and len(model.inputs) == len(call.inputs):
        _complete_inputs(model, call)
    interface = {name for port in (*model.inputs, *model.outputs) for name in port.get_names()}
    parameters = find_parameters(model, decoder.pt_module)
    fold_batch_norms(model, parameters)
    with with_placeholders(model, parameters):
        transformations.apply_moc_transformations(model, cf=False, smart_reshape=True)
    if exposes_parameters(decoder.pt_module):
        record_roles(model, parameters)
    transformations.compress_quantize_weights_transformation(model)
    transformations.apply_fused_names_cleanup(model)
    for port in (*model.inputs, *model.outputs):
        # A tensor inherits the names of removed tensors, and one of those could be shown as its name.
        port.get_tensor().set_names(port.get_names() & interface)
    return model


def _complete_inputs(model: ov.Model, call: ExampleCall) -> None:
    """The elements of a script module's tuple argument become inputs during conversion, without types."""
    for parameter, tensor in zip(model.get_parameters(), call.inputs.values(), strict=True):
        if parameter.get_partial_shape().rank.is_dynamic:
            parameter.set_partial_shape(ov.PartialShape([-1] * tensor.ndim))
        if parameter.get_element_type().is_dynamic():
            parameter.set_element_type(pt_to_ov_type_map.get(str(tensor.dtype), ov.Type.dynamic))
    model.validate_nodes_and_infer_types()
