"""Parsing the text of a field, and formatting a value for a field."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from graphlab.errors import EditError, warn
from graphlab.graph.graph import Graph, TensorRef
from graphlab.graph.names import serialize_tensor
from graphlab.opset.schema import Attribute
from graphlab.widgets.vdom import Element, choice_field, flag_field, text_field

_TOKEN = re.compile(r"[\[\]()]|[^\s,\[\]()]+")
_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+(e[-+]?\d+)?", re.IGNORECASE)
_BOOLEANS = {"true": True, "false": False}
_HINTS = {"int": "integer", "float": "number", "str": "text"}
_EXAMPLES = {"int": ("1", "[1, 2]"), "float": ("0.5", "[0.5, 2]"), "bool": ("true", "[true, false]")}


def _number(word: str) -> bool | int | float:
    if word.lower() in _BOOLEANS:
        return _BOOLEANS[word.lower()]
    return int(word) if word.lstrip("+-").isdecimal() else float(word)


def _parse(text: str) -> Any:
    """Raises ValueError. Commas are optional, so that what NumPy prints can be pasted."""
    open_lists: list[list[Any]] = [[]]
    for token in _TOKEN.findall(text):
        if token in "[(":
            open_lists[-1].append([])
            open_lists.append(open_lists[-1][-1])
        elif token not in "])":
            open_lists[-1].append(_number(token))
        elif len(open_lists) > 1:
            open_lists.pop()
        else:
            raise ValueError(text)
    if len(open_lists) > 1 or not open_lists[0]:
        raise ValueError(text)
    return open_lists[0] if len(open_lists[0]) > 1 else open_lists[0][0]


def _reject_decimal_commas(text: str, what: str) -> None:
    """`0,5` and `[0,4; 0,5]` could mean two things. `0, 5`, `[0,5]` and `1,2,3` are lists."""
    words = re.split(r"[,;]?\s+|;", text.strip().strip("[]()").strip())
    if "." in text or (len(words) == 1 and text.strip().startswith(("[", "("))):
        return
    if any(map(_DECIMAL_COMMA.fullmatch, words)) and not re.search(r"[\[\]()]", "".join(words)):
        decimals, items = (
            ", ".join(words).replace(", ", " ").replace(",", ".").split(),
            ",".join(words).split(","),
        )
        first = decimals[0] if len(words) == 1 else f"[{', '.join(decimals)}]"
        raise EditError(f"Is {what} {first}, or the list [{', '.join(items)}]? Type the one that you mean.")


def _checked(value: Any, what: str) -> Any:
    def has_nan(each: Any) -> bool:
        return any(map(has_nan, each)) if isinstance(each, list) else bool(np.any(each != each))

    if has_nan(value):
        warn(f"There is a NaN in {what}. Results that depend on it will be NaN too.")
    return value


def numbers(text: str, what: str, example: str = "0.5 or [1, 2]", *, integers: bool = False) -> Any:
    """A number or nested lists of them; or the array in a `.npy` file."""
    if text.strip().lower().endswith(".npy"):
        return _checked(read_npy(text), what)
    if not integers:
        _reject_decimal_commas(text, what)
    try:
        return _checked(_parse(text), what)
    except ValueError:
        wrong = (
            f"{text.strip()!r:.60} is not a number or a list of numbers" if text.strip() else "it is empty"
        )
        raise EditError(f"Cannot read {what}: {wrong}. Write it like {example}.") from None


def read_npy(path: str) -> np.ndarray:
    if not path.strip():
        raise EditError("Give the path of a .npy file.")
    try:
        with Path(path.strip()).expanduser().open("rb") as file:
            return np.lib.format.read_array(file, allow_pickle=False)
    except OSError as error:
        raise EditError(f"Cannot read '{path}': {error.strerror or error}.") from error
    except (ValueError, EOFError, MemoryError) as error:
        raise EditError(f"Cannot read '{path}': it is not a complete .npy file of numbers.") from error


def inputs(text: str) -> Any:
    """Inputs for `Session.run`, from one image or `.npy` path per input, separated by semicolons."""
    paths = [path.strip() for path in text.split(";") if path.strip()]
    given = [read_npy(path) if path.lower().endswith(".npy") else path for path in paths]
    return given if len(given) > 1 else next(iter(given), None)


def operand(text: str) -> Any:
    """Numbers, a `.npy` file, or else the name of a tensor."""
    try:
        _parse(text)
    except ValueError:
        if not text.strip().lower().endswith(".npy"):
            return text.strip()
    return numbers(text, "the input")


def channel_order(text: str) -> Any:
    """Indices, or the order in which the network gets the channels of an RGB image."""
    if sorted(letters := text.strip().upper()) == sorted("RGB"):
        return ["RGB".index(letter) for letter in letters]
    return numbers(text, "the channel order", "BGR or 2, 1, 0", integers=True)


def operand_text(graph: Graph, ref: TensorRef) -> str:
    """The text that `operand` parses as this tensor. The name of a node from ONNX is often a number."""
    name = serialize_tensor(graph, ref)
    try:
        _parse(name)
    except ValueError:
        if name == name.strip() and not name.lower().endswith(".npy"):
            return name
    return f"{ref[0]}:{ref[1]}"


def shape(text: str) -> str:
    """A shape as OpenVINO reads it, from `1, 3, 224, 224`, `(None, 3)` or `1x3x224x224`."""
    axes = re.findall(r"[^\s,x\N{MULTIPLICATION SIGN}\[\]()]+", text.replace("None", "?"))
    if not text.strip():
        raise EditError("Give a shape, such as 1, 3, 224, 224. A question mark makes an axis dynamic.")
    return f"[{','.join(axes)}]"


def format_value(value: Any) -> str:
    """The shortest text that parses to this value."""
    if isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim):
        return f"[{', '.join(map(format_value, value))}]"
    # OpenVINO keeps most attributes as f32, so that 1e-05 comes back as 9.999999747378752e-06.
    if isinstance(value, float) and abs(value) < 1e38 and float(np.float32(value)) == value:
        return str(np.float32(value))
    return str(value)


def format_attribute(attribute: Attribute, value: Any) -> str | bool:
    """The content of the attribute's field for this value."""
    if attribute.kind == "bool" and not attribute.many:
        return bool(value)
    if value is None:
        return ""
    return next(
        (each for each in attribute.choices if each.lower() == str(value).lower()), format_value(value)
    )


def attribute_field(name: str, attribute: Attribute, value: Any, **more: Any) -> Element:
    text = format_attribute(attribute, value)
    if isinstance(text, bool):
        return flag_field(name, attribute.name, text, **more)
    if attribute.choices and not attribute.many:
        options = {each: each or "choose" for each in dict.fromkeys([*attribute.choices, text])}
        return choice_field(name, attribute.name, options, text, **more)
    hint = "list, as in [1, 1]" if attribute.many else _HINTS.get(attribute.kind, "")
    return text_field(name, attribute.name, text, hint=hint, **more)


def attribute_value(attribute: Attribute, text: str | bool) -> Any:
    if isinstance(text, bool):
        return text
    if attribute.name == "shape":
        return shape(text)
    if attribute.kind not in ("int", "float", "bool"):
        return re.findall(r"[^\s,\[\]'\"]+", text) if attribute.many else text
    single, many = _EXAMPLES[attribute.kind]
    if not attribute.many:
        return numbers(text, repr(attribute.name), single, integers=attribute.kind != "float")
    value = numbers(text.strip() or "[]", repr(attribute.name), many, integers=attribute.kind != "float")
    return value if isinstance(value, list | np.ndarray) else [value]
