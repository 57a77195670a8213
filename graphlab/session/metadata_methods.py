"""The methods of a `Session` that read and edit the model's metadata."""

from graphlab.session.load import LoadMethods


class MetadataMethods(LoadMethods):
    pass
