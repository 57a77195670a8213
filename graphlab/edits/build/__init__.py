"""Building the new nodes of an edit."""
