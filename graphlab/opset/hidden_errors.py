"""A fault of OpenVINO's CPU plugin with one stream of one thread, which is the default on one core.

If an inference fails, `infer` raises no error, and the outputs are those of the inference before.
`start_async` and `wait` do raise, and so does a model that is compiled with `NO_STREAM`.
"""

import openvino as ov

NO_STREAM = {"NUM_STREAMS": "0"}
"""The calling thread alone runs the model."""


def hides_errors(model: ov.CompiledModel) -> bool:
    supported = model.get_property("SUPPORTED_PROPERTIES")
    counts = "NUM_STREAMS", "INFERENCE_NUM_THREADS"
    return all(name in supported and str(model.get_property(name)) == "1" for name in counts)
