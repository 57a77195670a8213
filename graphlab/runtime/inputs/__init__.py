"""Validating, generating and converting the inputs of a run."""
