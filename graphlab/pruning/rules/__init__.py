"""How each operator type couples the axes of its inputs and outputs."""
