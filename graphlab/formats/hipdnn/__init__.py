"""Reading and writing hipDNN bundles."""
