"""The methods of a `Session` that measure the model on data."""

from graphlab.session.load import LoadMethods


class MeasureMethods(LoadMethods):
    pass
