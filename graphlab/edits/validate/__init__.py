"""Checking that the model is valid after an edit."""
