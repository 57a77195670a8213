"""The errors and the warning that graphlab raises."""

import re
import warnings
from pathlib import Path
from sys import _getframe

_PACKAGE = str(Path(__file__).parent)


class GraphlabError(Exception):
    """Parent of every graphlab error. The message names the file or node, the cause and what to do.

    >>> try:
    ...     gl.load("no-such-model.xml")
    ... except gl.GraphlabError as error:
    ...     message = str(error)
    """


class LoadError(GraphlabError):
    """A file or object cannot be opened as a model.

    >>> try:
    ...     gl.load("no-such-model.xml")
    ... except gl.LoadError as error:
    ...     message = str(error)
    """


class NotFoundError(GraphlabError, KeyError):
    """No node or tensor has that name. The message suggests the nearest ones.

    >>> try:
    ...     gl.example()["no-such-node"]
    ... except gl.NotFoundError as error:
    ...     message = str(error)
    """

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


class FrozenError(EditError):
    """An edit was refused because it would change a locked node.

    >>> s = gl.example()
    >>> try:
    ...     s.remove(s.normalizations[0])
    ... except gl.FrozenError:
    ...     s.unfreeze(s.normalizations[0])
    """


class RunError(GraphlabError):
    """The model could not be compiled or run on these inputs.

    >>> try:
    ...     gl.example().run([1, 2, 3])
    ... except gl.RunError as error:
    ...     message = str(error)
    """


class ExportError(GraphlabError):
    """The model could not be written or converted. Files that were there before are untouched.

    >>> try:
    ...     gl.example().export("model.docx")
    ... except gl.ExportError as error:
    ...     message = str(error)
    """


class GraphlabWarning(UserWarning):
    """Something went ahead that you may not have meant, such as an edit that changed an output's shape.

    >>> import warnings
    >>> with warnings.catch_warnings():
    ...     warnings.simplefilter("ignore", gl.GraphlabWarning)
    ...     gl.example().reshape({"image": [2, 3, 32, 32]})
    """


def warn(message: str) -> None:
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
