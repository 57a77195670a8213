"""Finding normalization in a model, and removing, adding or folding the normalization of an input."""
