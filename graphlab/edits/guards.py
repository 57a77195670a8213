"""Values that OpenVINO accepts, and that then kill the process or make nonsense."""

from collections.abc import Mapping
from typing import Any

from graphlab.edits.catalogue import Operator
from graphlab.edits.refusal import Refusal

_AT_LEAST_ONE = frozenset({"strides", "stride", "dilations", "kernel", "rates", "sizes"})


def check_attributes(operator: Operator, attributes: Mapping[str, Any], before: Mapping[str, Any]) -> None:
    """Refuse attributes before a node is built. `before` holds those of the node that it replaces."""
    for name, value in attributes.items():
        if name in _AT_LEAST_ONE and isinstance(value, list) and any(item < 1 for item in value):
            raise Refusal(f"each of {name!r} must be 1 or more")
        if (
            value == []
            and operator.attributes[name].required
            and before.get(name, [0])
            and "mask" not in name
        ):
            raise Refusal(f"{name!r} cannot be empty")
