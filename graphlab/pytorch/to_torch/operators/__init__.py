"""The PyTorch translation of each OpenVINO operator, in one file for each family.

Each file ends in a dict `OPERATORS`, whose keys are a type and the opsets in which its versions appeared.
The functions that a translation calls are copied into generated source, so they may use only `math`,
`torch`, `F`, `Tensor`, and other functions of this package.
"""
