"""How code inside an edit says no."""

from collections.abc import Iterable

from graphlab.errors import EditError


class EditRejected(EditError):
    """A reason, which `History.edit` completes to `Cannot <what>: <reason>.` once it has rolled back."""


class Locked(EditRejected):
    """A reason that reaches the user as a `FrozenError`."""


def join_names(names: Iterable[str], most: int = 4) -> str:
    """Quoted names as part of a sentence."""
    quoted = [repr(name) for name in names]
    if len(quoted) > most:
        quoted[most - 1 :] = [f"{len(quoted) - most + 1} more"]
    return " and ".join([", ".join(quoted[:-1]), quoted[-1]]) if len(quoted) > 1 else "".join(quoted)


def plural(number: int, thing: str) -> str:
    return f"{number} {thing}{'' if number == 1 else 's'}"
