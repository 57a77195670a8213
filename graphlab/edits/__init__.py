"""Edits as values: primitive steps with inverses, the verbs made of them, and their history."""
