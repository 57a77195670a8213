"""The labels and colours of nodes."""
