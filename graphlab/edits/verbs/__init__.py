"""The verbs of `Session`, each a function over the primitive steps."""
