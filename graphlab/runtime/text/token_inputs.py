"""Which inputs of a model take the tokens, their mask and their positions."""

from typing import NamedTuple, Self

from graphlab.errors import RunError
from graphlab.graph.graph import Graph
from graphlab.runtime.inputs.port import Port
from graphlab.runtime.inputs.validate import ports
from graphlab.text import join_names


class TokenInputs(NamedTuple):
    ids: Port
    mask: Port | None
    positions: Port | None
    others: list[Port]
    """The inputs that text does not determine, such as an encoder's states."""

    @classmethod
    def of(cls, graph: Graph) -> Self:
        known = ports(graph)
        matrices = [port for port in known if len(port.bounds or ()) == 2]
        ids = [port for port in matrices if port.dtype.kind == "i" and not port.auxiliary]
        if not ids:
            names = join_names(port.name for port in known)
            raise RunError(f"Cannot run the model on text: no input takes token ids. It has {names}.")
        tokens = next((port for port in ids if port.name == "input_ids"), ids[0])

        def named(word: str) -> Port | None:
            return next((p for p in matrices if p.auxiliary and word in p.name.lower()), None)

        others = [port for port in known if port is not tokens and not port.auxiliary]
        return cls(tokens, named("mask"), named("position"), others)

    @property
    def lengths(self) -> tuple[int, int | None]:
        """The least and the most tokens that the model takes at once."""
        assert self.ids.bounds
        return self.ids.bounds[1]
