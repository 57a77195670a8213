"""The names in ONNX, PyTorch and Keras of the operators that have another name in OpenVINO."""

ALIASES = {
    "AvgPool": ("AveragePool",),
    "BatchNormInference": ("BatchNormalization", "BatchNorm"),
    "Broadcast": ("Expand",),
    "Clamp": ("Clip", "Relu6", "HardTanh"),
    "Concat": ("Cat", "Concatenate"),
    "Convert": ("Cast",),
    "Convolution": ("Conv", "Conv2d"),
    "ConvolutionBackpropData": ("ConvTranspose", "Deconvolution"),
    "GroupConvolution": ("DepthwiseConv",),
    "HSwish": ("HardSwish",),
    "Identity": ("Dropout",),
    "Interpolate": ("Resize", "Upsample"),
    "MatMul": ("Gemm", "Linear", "Dense"),
    "MVN": ("LayerNormalization", "LayerNorm", "InstanceNormalization", "InstanceNorm"),
    "Parameter": ("Input",),
    "PRelu": ("LeakyRelu",),
    "ReduceMean": ("GlobalAveragePool",),
    "Reshape": ("Flatten", "View"),
    "Select": ("Where",),
    "Swish": ("SiLU",),
    "TopK": ("ArgMax", "ArgMin"),
    "Transpose": ("Permute",),
}


def openvino_type(name: str) -> str | None:
    """OpenVINO's operator type for another framework's name, in any letter case."""
    wanted = name.lower().replace("_", "")
    return next((op_type for op_type, others in ALIASES.items() if wanted in map(str.lower, others)), None)
