"""Storing a session: session files, the autosave and script files."""
