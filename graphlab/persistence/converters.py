"""How an edit changed the meaning of an input, as plain data. `compare` needs it after a restart too."""

from typing import Any

import numpy as np

from graphlab.edits.provenance import Converter
from graphlab.errors import ExportError
from graphlab.formats.load.error_messages import FormatError
from graphlab.normalization.input.formula import Formula, InverseFormula, Quantize, Standardize
from graphlab.runtime.inputs.preprocessing import Preprocessing


def encode_converter(converter: Converter) -> dict[str, Any]:
    match converter:
        case Formula():
            return {
                "kind": "normalize",
                "dtype": converter.dtype.str,
                "axis": converter.axis,
                "channels": converter.channels,
                "order": converter.selected,
                "stages": [list(stage) for stage in converter.stages],
                "view": converter.view,
            }
        case InverseFormula():
            formula, dtype = encode_converter(converter.formula), converter.dtype.str
            return {"kind": "denormalize", "formula": formula, "input": converter.name, "dtype": dtype}
        case Preprocessing():
            return vars(converter) | {
                "kind": "preprocess",
                "dtype": converter.dtype.str,
                "formula": converter.formula and encode_converter(converter.formula),
            }
    raise ExportError(f"an edit holds a {type(converter).__name__}, which cannot be stored")


def decode_converter(data: dict[str, Any]) -> Any:
    match data["kind"]:
        case "normalize":
            stages = tuple((Standardize if len(each) == 2 else Quantize)(*each) for each in data["stages"])
            return Formula(
                np.dtype(data["dtype"]), data["axis"], data["channels"], data["order"], stages, data["view"]
            )
        case "denormalize":
            return InverseFormula(decode_converter(data["formula"]), data["input"], np.dtype(data["dtype"]))
        case "preprocess":
            keys = ("axis", "model_axis", "order", "model_order", "resize", "model_size")
            formula = data["formula"] and decode_converter(data["formula"])
            return Preprocessing(np.dtype(data["dtype"]), formula=formula, **{key: data[key] for key in keys})
    raise FormatError("an edit in it needs a newer graphlab")
