"""The methods of a `Session` that remove channels."""

from graphlab.session.load import LoadMethods


class PruneMethods(LoadMethods):
    pass
