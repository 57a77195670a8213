"""The errors and the warning that graphlab raises."""

import re
import warnings
from collections.abc import Iterable, Mapping
from itertools import takewhile
from pathlib import Path
from sys import _getframe
from traceback import extract_tb
from typing import Any, Self, TypeVar

_PACKAGE = str(Path(__file__).parent)


class Suggestion(str):
    """A sentence of advice for someone who writes Python. Other front ends word it by its `code`."""

    code: str
    values: dict[str, Any]

    @classmethod
    def of(cls, code: str, text: str, **values: Any) -> Self:
        suggestion = cls(text)
        suggestion.code, suggestion.values = code, values
        return suggestion


_Problem = TypeVar("_Problem", bound="Problem")


class Problem(Exception):
    """What errors and warnings share: a reason, and then the suggestions."""

    code = "error"

    def __init__(
        self,
        reason: object = "",
        *more: object,
        code: str | None = None,
        nodes: Iterable[str] = (),
        suggestions: Iterable[Suggestion] = (),
    ) -> None:
        self.code, self.nodes, self.suggestions = code or self.code, list(nodes), list(suggestions)
        self._reason = str(reason)
        super().__init__(self._message({}) if self.suggestions else reason, *more)

    def _message(self, wording: Mapping[str, str]) -> str:
        """The message, with the suggestions worded by a table from code to `str.format` template."""
        advice = (
            wording[each.code].format(**each.values) if each.code in wording else each
            for each in self.suggestions
        )
        return " ".join([sentence(self._reason) if self.suggestions else self._reason, *filter(None, advice)])

    def _wrapped(self, kind: type[_Problem], prefix: str) -> _Problem:
        """Another kind of error, whose reason starts with `prefix`. It keeps the nodes and suggestions."""
        code = None if self.code == type(self).code else self.code
        return kind(
            sentence(prefix + self._reason), code=code, nodes=self.nodes, suggestions=self.suggestions
        )


def sentence(text: str) -> str:
    return text if text.endswith((".", "?")) else f"{text}."


class GraphlabError(Problem):
    """Parent of every graphlab error. The message names the file or node, the cause and what to do.

    `code` names the kind of error for programs, `nodes` lists the names of the nodes that caused it, and
    `suggestions` lists the sentences of advice that end the message.

    >>> try:
    ...     gl.load("no-such-model.xml")
    ... except gl.GraphlabError as error:
    ...     message = str(error)
    """

    def _render_traceback_(self) -> list[str]:
        """IPython shows the caller's line and the message. `%debug` still has every frame."""
        frames = takewhile(
            lambda frame: not frame.filename.startswith(_PACKAGE), extract_tb(self.__traceback__)
        )
        # The first frame is IPython's own.
        lines = [f"{frame.name}, line {frame.lineno}: {frame.line}" for frame in list(frames)[1:]]
        return [
            *(line.replace("<module>", "Cell", 1) for line in lines),
            f"\x1b[31m{type(self).__name__}\x1b[0m: {self}",
        ]


class LoadError(GraphlabError):
    """A file or object cannot be opened as a model.

    >>> try:
    ...     gl.load("no-such-model.xml")
    ... except gl.LoadError as error:
    ...     message = str(error)
    """

    code = "load"


class NotFoundError(GraphlabError, KeyError):
    """No node or tensor has that name. The message suggests the nearest ones.

    >>> try:
    ...     gl.example()["no-such-node"]
    ... except gl.NotFoundError as error:
    ...     message = str(error)
    """

    code = "not_found"

    def __str__(self) -> str:
        # KeyError would show the sentence in quotes.
        return Exception.__str__(self)


class EditError(GraphlabError):
    """An edit was refused, and the model is as it was before.

    >>> s = gl.example()
    >>> try:
    ...     s.remove(s.find(type="Convolution")[0])
    ... except gl.EditError as error:
    ...     message = str(error)
    """

    code = "edit"


class EditRejected(EditError):
    """A reason, which `History.edit` completes to `Cannot <what>: <reason>.` after it has rolled back."""


class FrozenError(EditError):
    """An edit was refused because it would change a locked node.

    >>> s = gl.example()
    >>> try:
    ...     s.remove(s.normalizations[0])
    ... except gl.FrozenError:
    ...     s.unfreeze(s.normalizations[0])
    """

    code = "frozen"


class RunError(GraphlabError):
    """The model could not be compiled or run on these inputs.

    >>> try:
    ...     gl.example().run([1, 2, 3])
    ... except gl.RunError as error:
    ...     message = str(error)
    """

    code = "run"


class ExportError(GraphlabError):
    """The model could not be written or converted. Files that were there before are untouched.

    >>> try:
    ...     gl.example().export("model.docx")
    ... except gl.ExportError as error:
    ...     message = str(error)
    """

    code = "export"


class GraphlabWarning(Problem, UserWarning):
    """An action succeeded, but may not be what you meant, such as an edit that changed an output's shape.

    >>> import warnings
    >>> with warnings.catch_warnings():
    ...     warnings.simplefilter("ignore", gl.GraphlabWarning)
    ...     gl.example().reshape({"image": [2, 3, 32, 32]})
    """

    code = "warning"


def warn(message: str | GraphlabWarning) -> None:
    """Issue a `GraphlabWarning` that points at the first caller outside graphlab."""
    level, frame = 1, _getframe()
    while frame.f_back and (
        frame.f_code.co_filename.startswith(_PACKAGE) or frame.f_globals.get("__name__") == "contextlib"
    ):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, GraphlabWarning, stacklevel=level)


_CHECK = re.compile(r"Check '(?P<condition>.*?)' failed at \S+?:\d+:?", re.DOTALL)
_NOISE = re.compile(
    r"Exception from \S+?:\d+:?|While validating node .*?with friendly_name '.*?':\n", re.DOTALL
)


def plain_reason(error: BaseException) -> str:
    """OpenVINO's explanation on one line, without its source paths and node dumps."""
    text = str(error)
    words = " ".join(_NOISE.sub(" ", _CHECK.sub(" ", text)).split())
    words = re.sub(r"Shape inference input shapes \{.*?\}\s*", "", words)
    if not words and (check := _CHECK.search(text)):
        return f"OpenVINO requires {' '.join(check['condition'].split())}"
    return words.rstrip(".") or type(error).__name__
