"""The methods of a `Session` that quantize the model or change its precision."""

from graphlab.session.load import LoadMethods


class PrecisionMethods(LoadMethods):
    pass
