"""The edit operations, one file for each `Session` method or pair of methods."""
