"""The edit operations, in files named after their `Session` methods."""
