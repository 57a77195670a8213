"""`Metadata`, the mapping that `Session.metadata` returns."""

from collections.abc import Iterator, Mapping
from typing import Any

from graphlab.analysis.tables import Report, Table
from graphlab.graph.metadata import find_path, paths_by_key, value_at
from graphlab.text import plural

_SHOWN = 120
"""The table shortens a value with more characters."""


class Metadata(Report, Mapping[str, str]):
    """A model's metadata at one moment, from key to text. It is read-only: use `Session.set_metadata`.

    >>> gl.example().metadata["model_info/model_type"]
    'Classification'
    """

    def __init__(self, nested: Mapping[str, Any]) -> None:
        self._nested, self._paths = nested, paths_by_key(nested)

    def __getitem__(self, key: str) -> str:
        path = self._paths.get(key) or (isinstance(key, str) and find_path(self._nested, key))
        if not path:
            raise KeyError(key)
        return str(value_at(self._nested, path))

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)

    def _parts(self) -> list[str | Table]:
        if not self:
            return ["The model has no metadata."]
        rows = [
            (key, text if len(text) <= _SHOWN else f"{text[:_SHOWN]}… ({len(text):,} characters)")
            for key, text in self.items()
        ]
        return [f"The metadata has {plural(len(self), 'key')}.", Table(["Key", "Value"], "<<", rows)]
