"""Element-wise arithmetic, comparison and logic."""

import torch
from torch import Tensor

from graphlab.opset.traits import ARITHMETIC
from graphlab.pytorch.codegen.ir import UnsupportedError
from graphlab.pytorch.dtypes import is_float
from graphlab.pytorch.to_torch.op_context import Op
from graphlab.pytorch.to_torch.operators.templates import Translation, Writer, calls

# Attribute names for a stored operand: the first table is for weights, the second for other constants.
WEIGHT_NAMES = {"Add": "bias", "Subtract": "mean", "Multiply": "weight", "Divide": "std"}
NAMES = {"Add": "offset", "Subtract": "offset", "Multiply": "scale", "Divide": "scale", "Power": "exponent"}


def require_numpy_broadcast(op: Op) -> None:
    ranks = {op.rank(port) for port in range(op.count)} - {0}
    if op.attrs.get("auto_broadcast") == "pdpd" and len(ranks) > 1:
        raise UnsupportedError("with PaddlePaddle broadcasting")


def operands(op: Op) -> tuple[str, str]:
    """Both operands, of which at most one is a Python number."""
    require_numpy_broadcast(op)
    if right := op.scalar(1, 0):
        return operand(op, 0), right
    left = op.scalar(0, 1) if op.type in ARITHMETIC else None
    return left or operand(op, 0), operand(op, 1)


def operand(op: Op, port: int) -> str:
    if not op.is_weight(port):
        return op.tensor(port, default=NAMES.get(op.type, "constant"))
    # Converters give a vector leading axes of 1, which it did not have in its module.
    shape = op.static_shape(port) or ()
    is_vector = set(shape[:-1]) == {1} and len(shape) <= (op.rank(1 - port) or 0)
    return op.tensor(port, WEIGHT_NAMES.get(op.type), shape[-1:] if is_vector else None)


def infix(symbol: str) -> Writer:
    return lambda op: f" {symbol} ".join(operands(op))


def write_multiply(op: Op) -> str:
    negates = op.is_scalar_for(1, 0) and op.known(1) == -1
    return f"-{op[0]}" if negates else " * ".join(operands(op))


def broadcasting(function: str) -> Writer:
    def write(op: Op) -> str:
        require_numpy_broadcast(op)
        return f"{function}({', '.join(op.tensors())})"

    return write


def real(function: str) -> Writer:
    """A function of real numbers, whose result OpenVINO rounds when the input is an integer."""

    def write(op: Op) -> str:
        text = f"{function}({op[0]})"
        return text if is_float(op.element(0)) else f"{text}.round().to({op.dtype()})"

    return write


def rounding(function: str) -> Writer:
    return lambda op: f"{function}({op[0]})" if is_float(op.element(0)) else op[0]


def write_divide(op: Op) -> str:
    left, right = operands(op)
    if is_float(op.element(0)):
        return f"{left} / {right}"
    if op.attrs["m_pythondiv"]:
        return f"{left} // {right}"
    return f'torch.div({left}, {right}, rounding_mode="trunc")'


def write_power(op: Op) -> str:
    if is_float(op.element(0)):
        return " ** ".join(operands(op))
    require_numpy_broadcast(op)
    # PyTorch rejects a negative Python exponent for integers.
    return f"{op[0]} ** {op[1]}"


def write_round(op: Op) -> str:
    if not is_float(op.element(0)):
        return op[0]
    return f"torch.round({op[0]})" if op.attrs["mode"] == "half_to_even" else op.call(round_away, op[0])


def write_bitwise_not(op: Op) -> str:
    ones = {"u16": 2**16 - 1, "u32": 2**32 - 1}.get(op.element(0))
    return f"{op[0]} ^ {ones}" if ones else f"~{op[0]}"


def round_away(x: Tensor) -> Tensor:
    integral = x.trunc()
    return integral + x.sign() * ((x - integral).abs() >= 0.5)


def is_infinite(x: Tensor, *, detect_negative: bool = True, detect_positive: bool = True) -> Tensor:
    return (torch.isneginf(x) & detect_negative) | (torch.isposinf(x) & detect_positive)


OPERATORS: dict[str, Translation] = {
    "Abs 1": "torch.abs({0})",
    "Acos 1": real("torch.acos"),
    "Acosh 4": real("torch.acosh"),
    "Add 1": infix("+"),
    "Asin 1": real("torch.asin"),
    "Asinh 4": real("torch.asinh"),
    "Atan 1": real("torch.atan"),
    "Atanh 4": real("torch.atanh"),
    "BitwiseAnd 13": infix("&"),
    "BitwiseLeftShift 15": infix("<<"),
    "BitwiseNot 13": write_bitwise_not,
    "BitwiseOr 13": infix("|"),
    "BitwiseRightShift 15": infix(">>"),
    "BitwiseXor 13": infix("^"),
    "Ceiling 1": rounding("torch.ceil"),
    "Cos 1": real("torch.cos"),
    "Cosh 1": real("torch.cosh"),
    "Divide 1": write_divide,
    "Equal 1": infix("=="),
    "Erf 1": real("torch.erf"),
    "ErfInv 17": "torch.erfinv({0})",
    "Exp 1": real("torch.exp"),
    "Floor 1": rounding("torch.floor"),
    "FloorMod 1": infix("%"),
    "Greater 1": infix(">"),
    "GreaterEqual 1": infix(">="),
    "IsFinite 10": "torch.isfinite({0})",
    "IsInf 10": calls(is_infinite),
    "IsNaN 10": "torch.isnan({0})",
    "Less 1": infix("<"),
    "LessEqual 1": infix("<="),
    "Log 1": real("torch.log"),
    "LogicalAnd 1": broadcasting("torch.logical_and"),
    "LogicalNot 1": "torch.logical_not({0})",
    "LogicalOr 1": broadcasting("torch.logical_or"),
    "LogicalXor 1 2": broadcasting("torch.logical_xor"),
    "Maximum 1": broadcasting("torch.maximum"),
    "Minimum 1": broadcasting("torch.minimum"),
    "Mod 1": broadcasting("torch.fmod"),
    "Multiply 1": write_multiply,
    "Negative 1": "-{0}",
    "NotEqual 1": infix("!="),
    "Power 1": write_power,
    "Round 5": write_round,
    "Select 1": broadcasting("torch.where"),
    "Sign 1": "torch.sign({0})",
    "Sin 1": real("torch.sin"),
    "Sinh 1": real("torch.sinh"),
    "Sqrt 1": real("torch.sqrt"),
    "SquaredDifference 1": "({0} - {1}) ** 2",
    "Subtract 1": infix("-"),
    "Tan 1": real("torch.tan"),
    "Tanh 1": real("torch.tanh"),
    "Xor 1": broadcasting("torch.logical_xor"),
}
