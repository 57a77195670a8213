"""The methods of a `Session` that prepare the model for an application and a device."""

from graphlab.session.load import LoadMethods


class DeployMethods(LoadMethods):
    pass
