"""Editing a model: invertible steps, the edit operations that are built from them, and their history."""
