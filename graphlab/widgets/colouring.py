"""`Colouring`: numbers for `GraphView.colour_by`, with the words of their legend."""

from collections.abc import Callable, Mapping


class Colouring(dict[str, float]):
    """From node, block or scope names to numbers. `text` formats one of them."""

    def __init__(
        self, values: Mapping[str, float], title: str, text: Callable[[float], str] = "{:.3g}".format
    ) -> None:
        super().__init__(values)
        self.title, self.text = title, text
