"""The methods of a `Session` that run a language model on text."""

from graphlab.session.load import LoadMethods


class TextMethods(LoadMethods):
    pass
