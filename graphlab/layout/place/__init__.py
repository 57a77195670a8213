"""Computing the positions of nodes and edges."""
