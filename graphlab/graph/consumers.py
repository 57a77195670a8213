"""Rewiring an `ov.Model` that no `Graph` indexes."""

import openvino as ov


def move_consumers(old: ov.Output, new: ov.Output) -> None:
    """Unlike `Output.replace`, this moves no tensor names."""
    for consumer in old.get_target_inputs():
        consumer.replace_source_output(new)
