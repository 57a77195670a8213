"""The groups of nodes that can be collapsed and expanded."""
