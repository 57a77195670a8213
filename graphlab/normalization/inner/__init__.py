"""Normalization inside the network, such as batch norm and layer norm."""
