"""The torch dtype for each OpenVINO element type."""

import torch

# Every narrow float is computed in float32, as OpenVINO does on a CPU, so that it trains and follows
# `Module.to`. PyTorch has almost no operators for unsigned types above 8 bits, so those are widened.
DTYPES = {
    **dict.fromkeys(["f32", "f16", "bf16", "f8e4m3", "f8e5m2", "f8e8m0", "f4e2m1", "nf4"], torch.float32),
    **dict.fromkeys(["u8", "u6", "u4", "u3", "u2", "u1"], torch.uint8),
    **dict.fromkeys(["i8", "i4"], torch.int8),
    **dict.fromkeys(["i32", "u16"], torch.int32),
    **dict.fromkeys(["i64", "u32", "u64"], torch.int64),
    "i16": torch.int16,
    "f64": torch.float64,
    "boolean": torch.bool,
}

# The dtypes of model inputs and outputs, where they differ from the dtype used for computing.
IO_DTYPES = {
    "f16": torch.float16,
    "bf16": torch.bfloat16,
    "f8e4m3": torch.float8_e4m3fn,
    "f8e5m2": torch.float8_e5m2,
    "u16": torch.uint16,
    "u32": torch.uint32,
    "u64": torch.uint64,
}


def is_float(element: str) -> bool:
    return element in DTYPES and DTYPES[element].is_floating_point
