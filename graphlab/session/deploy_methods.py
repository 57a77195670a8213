"""The methods of a `Session` that prepare the model for an application: metadata and preprocessing."""

from graphlab.session.load import LoadMethods


class DeployMethods(LoadMethods):
    pass
