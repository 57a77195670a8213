"""The PyTorch form of each OpenVINO operator, one file a family.

Each file ends in a dict `OPERATORS`, whose keys are a type and the opsets in which its versions appeared.
The functions that a form calls are copied into generated source, so they may use only `math`, `torch`,
`F`, `Tensor`, and other functions of this package.
"""
