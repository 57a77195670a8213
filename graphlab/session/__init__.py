"""The facade: thin methods over the other folders."""

from graphlab.session.load import example, load
from graphlab.session.session import Session

__all__ = ["Session", "example", "load"]
