"""What ONNX, PyTorch and Keras call the operators that OpenVINO names otherwise."""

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


def known_as(name: str) -> str | None:
    """OpenVINO's operator for another framework's name, in any letter case."""
    wanted = name.lower().replace("_", "")
    return next((kind for kind, others in ALIASES.items() if wanted in map(str.lower, others)), None)
