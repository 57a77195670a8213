"""Formatting numbers and names for people, and making names unique."""

from collections.abc import Container, Iterable
from itertools import count


def format_bytes(size: float) -> str:
    """`1.5 MB`, in powers of 1000."""
    return _with_unit(size, (" B", " kB", " MB", " GB", " TB"))


def format_count(number: float) -> str:
    """`25.6M`."""
    return _with_unit(number, ("", "k", "M", "G", "T"))


def format_time(seconds: float) -> str:
    """`1.25 ms`."""
    return _with_unit(seconds * 1e6, (" \N{MICRO SIGN}s", " ms", " s"))


def _with_unit(number: float, units: tuple[str, ...]) -> str:
    step = 0
    while number >= 999.5 and step < len(units) - 1:
        number, step = number / 1000, step + 1
    return f"{number:.3g}{units[step]}"


def plural(number: int, noun: str) -> str:
    """`1 node`, `1,200 nodes`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def join_names(names: Iterable[str], most: int = 4) -> str:
    """`'a', 'b' and 'c'`. A list of over `most` names ends in `and 5 more`."""
    quoted = [repr(name) for name in names]
    if len(quoted) > most:
        quoted[most - 1 :] = [f"{len(quoted) - most + 1} more"]
    return " and ".join([", ".join(quoted[:-1]), quoted[-1]]) if len(quoted) > 1 else "".join(quoted)


def numbered_name(stem: str, *taken: Container[str], start: int = 1, separator: str = "_") -> str:
    """`stem_1`, with the smallest number from `start` that gives a name in none of `taken`."""
    names = (f"{stem}{separator}{number}" for number in count(start))
    return next(name for name in names if not any(name in each for each in taken))


def unique_name(name: str, *taken: Container[str], start: int = 1, separator: str = "_") -> str:
    """`name` itself if it is in none of `taken`, or else `numbered_name`."""
    if any(name in each for each in taken):
        return numbered_name(name, *taken, start=start, separator=separator)
    return name
