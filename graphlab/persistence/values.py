"""The arguments of calls as JSON. Arrays and models are left to the format that stores them."""

import json
import math
import re
from collections.abc import Callable
from typing import Any

import numpy as np
import openvino as ov

from graphlab.edits.calls import RESULT_OF_EDIT, Call, LazyModel, Query, QueryResult, SubgraphArgument
from graphlab.edits.registry import EDIT_OPS
from graphlab.errors import ExportError
from graphlab.formats.load.error_messages import FormatError
from graphlab.persistence.weights import WeightsWriter

MAX_DEPTH = 80
_DTYPE = re.compile(r"[<>|]([biuf][1248]|[US][1-9]\d{0,5})")


def parse(text: bytes) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise FormatError("part of it is not valid JSON") from error


def expect(value: Any, kind: type, what: str) -> Any:
    """The value, if it has exactly that JSON type."""
    if type(value) is not kind:
        raise FormatError(f"{what} is missing or malformed")
    return value


def encode_call(call: Call, weights: WeightsWriter) -> dict[str, Any]:
    return {
        "verb": call.verb,
        "args": encode_value(list(call.args), weights),
        "kwargs": {key: encode_value(value, weights) for key, value in call.kwargs.items()},
    }


def encode_value(value: Any, weights: WeightsWriter) -> Any:
    match value:
        case np.ndarray() if _DTYPE.fullmatch(value.dtype.str):
            offset = weights.add_bytes(np.ascontiguousarray(value).reshape(-1).view(np.uint8))
            return {
                "array": {
                    "offset": offset,
                    "size": value.nbytes,
                    "dtype": value.dtype.str,
                    "shape": [*value.shape],
                }
            }
        case np.generic():
            return encode_value(value.item(), weights)
        case float() if not math.isfinite(value):
            return {"float": str(value)}
        case None | bool() | int() | float() | str():
            return value
        case SubgraphArgument() | QueryResult():
            key = "subgraph" if isinstance(value, SubgraphArgument) else "nodes"
            return {key: list(value)} | ({"query": value.query._asdict()} if value.query else {})
        case list():
            return [encode_value(item, weights) for item in value]
        case tuple():
            return {"tuple": encode_value(list(value), weights)}
        case dict() if all(isinstance(key, str) for key in value):
            return {"dict": {key: encode_value(item, weights) for key, item in value.items()}}
        case ov.Model() | LazyModel():
            return {"model": weights.add_model(value)}
        case _ if value is RESULT_OF_EDIT:
            return {"result_of_edit": True}
    raise ExportError(f"an edit holds a {type(value).__name__}, which cannot be stored")


class ValueDecoder:
    """The inverse of `encode_value`, for data that may be anything. It raises `FormatError`."""

    def __init__(self, read_bytes: Callable[[Any], np.ndarray], read_model: Callable[[Any], Any]) -> None:
        self._read_bytes, self.model = read_bytes, read_model

    def call(self, data: Any) -> Call:
        verb = expect(expect(data, dict, "a call").get("verb"), str, "a call's verb")
        if verb not in EDIT_OPS:
            raise FormatError(f"{verb[:60]!r} is not an edit that this version of graphlab knows")
        args = expect(data.get("args"), list, f"the argument list of {verb}")
        kwargs = expect(data.get("kwargs"), dict, f"the keyword list of {verb}")
        return Call(verb, tuple(self.value(args)), self.value({"dict": kwargs}))

    def value(self, data: Any, depth: int = 0) -> Any:
        if depth > MAX_DEPTH:
            raise FormatError(f"an argument is nested more than {MAX_DEPTH} deep")
        if isinstance(data, list):
            return [self.value(item, depth + 1) for item in data]
        match data:
            case {"float": "nan" | "inf" | "-inf" as text}:
                return float(text)
            case {"tuple": list() as items}:
                return tuple(self.value(items, depth))
            case {"dict": dict() as items}:
                return {key: self.value(item, depth + 1) for key, item in items.items()}
            case {"subgraph": list() as names}:
                return SubgraphArgument(
                    tuple(expect(name, str, "a node's name") for name in names), _query(data)
                )
            case {"nodes": list() as names} if query := _query(data):
                return QueryResult(names, query)
            case {"array": dict() as array}:
                return self._array(array)
            case {"model": dict() as model}:
                return self.model(model)
            case {"result_of_edit": True}:
                return RESULT_OF_EDIT
            case dict():
                raise FormatError("an argument is of no known kind")
        return data

    def _array(self, data: dict[str, Any]) -> np.ndarray:
        dtype = expect(data.get("dtype"), str, "an array's type")
        shape = [expect(axis, int, "an array's shape") for axis in expect(data.get("shape"), list, "a shape")]
        if not _DTYPE.fullmatch(dtype) or min(shape, default=0) < 0:
            raise FormatError("an array in it has a type or shape that no array has")
        try:
            return self._read_bytes(data).view(dtype).reshape(shape)
        except (TypeError, ValueError, OverflowError) as error:
            raise FormatError("an array in it does not fit its type and shape") from error


def _query(data: dict[str, Any]) -> Query | None:
    """The method and the keywords go into scripts as code, so they must be plain words."""
    match data.get("query"):
        case {"method": str() as method, "args": list() as args, "kwargs": dict() as kwargs}:
            if all(word.isidentifier() for word in (method, *kwargs)):
                return Query(method, tuple(args), kwargs)
    return None
