"""`Session`, the public facade. Each file holds one group of its methods, which call the lower layers."""

from graphlab.session.session import Session, example, load

__all__ = ["Session", "example", "load"]
