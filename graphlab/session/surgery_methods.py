"""The methods of a `Session` that work on blocks and patterns."""

from graphlab.session.load import LoadMethods


class SurgeryMethods(LoadMethods):
    pass
