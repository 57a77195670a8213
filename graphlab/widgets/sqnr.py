"""Signal-to-noise ratios as text and as colours."""

import math
from collections.abc import Mapping

from graphlab.widgets.colouring import Colouring


def format_sqnr(decibels: float) -> str:
    return "no error" if decibels == math.inf else f"{decibels:.1f} dB"


def by_sqnr(decibels: Mapping[str, float], title: str) -> Colouring:
    """The colour follows the size of the error relative to the signal, and the text gives it in dB."""

    def text(error: float) -> str:
        return format_sqnr(-20 * math.log10(error) if error else math.inf)

    return Colouring({name: 10 ** (-each / 20) for name, each in decibels.items()}, title, text)
