"""Shortens text and estimates its width. The exact width depends on the browser's font."""

import re
from functools import lru_cache

import openvino as ov

_EMS = {
    **dict.fromkeys("iljI.,:;|!'` ", 0.28),
    **dict.fromkeys("tfr()[]/\\-", 0.38),
    **dict.fromkeys("ABCDEFGHJKLNOPQRSTUVXYZ\N{MULTIPLICATION SIGN}+", 0.69),
    **dict.fromkeys("mwMW\N{HORIZONTAL ELLIPSIS}\N{RIGHTWARDS ARROW}", 0.92),
}
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_CALL = re.compile(r"/\w+::\w+/")
_NUMBERED_MODULE = re.compile(r"(?<!\w)(\w+\.\d+[./])+")
TIMES = "\N{MULTIPLICATION SIGN}"


@lru_cache(maxsize=1 << 14)
def width(text: str, size: float = 10) -> int:
    return round(size * sum(_EMS.get(letter, 0.61 if letter < "\u1100" else 1.2) for letter in text))


def printable(text: str) -> str:
    """The text on one line, without the characters that XML forbids."""
    return _UNPRINTABLE.sub(" ", text)


def shorten(text: str, most: int) -> str:
    """Cut the start of a long text, because names usually differ at the end."""
    return printable(text if len(text) <= most else "\N{HORIZONTAL ELLIPSIS}" + text[1 - most :])


def shorten_name(name: str, most: int) -> str:
    """Shorten a converter's long name. The layer's number and the end tell it from others, so they stay."""
    if len(name) > most:
        name = _CALL.sub("/", name).removeprefix("__module.")
    if len(name) > most and (numbered := _NUMBERED_MODULE.search(name)):
        name = "\N{HORIZONTAL ELLIPSIS}" * bool(numbered.start()) + name[numbered.start() :]
        kept = len(numbered[0]) + 1
        if len(name) > most > kept + 8:
            return printable(name[:kept]) + shorten(name[kept:], most - kept)
    return shorten(name, most)


def format_axes(shape: ov.PartialShape) -> str:
    """The dimensions joined by multiplication signs, with a question mark for each dynamic one."""
    return _axes(shape.to_string())


@lru_cache(maxsize=1 << 12)
def _axes(text: str) -> str:
    if text in ("[]", "[...]"):
        return "scalar" if text == "[]" else "any shape"
    return TIMES.join(axis if axis.isdecimal() else "?" for axis in text[1:-1].split(","))
