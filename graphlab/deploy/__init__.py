"""Preparing a model for an application and a device."""
