"""Reading and writing model files. `registry.py` has the table of formats."""
