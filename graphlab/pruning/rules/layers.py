"""Rules for the operators that compute. Each returns the axes of the node's output."""

from graphlab.opset.traits import GROUPED, WEIGHTS
from graphlab.pruning.channels import Axis, fixed_axis
from graphlab.pruning.rules.visit import Axes, Labels, Layer, Visit

_WHOLE_HEADS = "which sums over them. Attention is pruned by whole heads"
_MIXES = "which mixes them"


def _trailing(rank: int) -> list[int]:
    """Labels that align the last axes, as broadcasting does."""
    return list(range(-rank, 0))


def _only(rank: int, *axes: int) -> Labels:
    return [axis if axis in axes else None for axis in range(rank)]


def _except(rank: int, axes: list[int]) -> Labels:
    return [None if axis in axes else axis for axis in range(rank)]


def elementwise(node: Visit) -> Axes:
    if len(node.ports) == 1:
        return node.input(0)
    if str(node.attrs.get("auto_broadcast")).lower() == "pdpd":
        raise LookupError
    inputs = {port: _trailing(node.rank(port)) for port in node.ports}
    return node.match(inputs, _trailing(len(node.output_shape())))


def same_as_input(node: Visit) -> Axes:
    """A normalization goes on over the channels that are left, as in a narrower network."""
    return node.input(0)


def prelu(node: Visit) -> Axes:
    if node.rank(0) > 1 and node.shape(1) == node.shape(0)[1:2]:
        return per_channel(node)
    return elementwise(node)


def per_channel(node: Visit) -> Axes:
    """The inputs of rank 1 have a value for each channel."""
    inputs = {port: [1] if node.rank(port) == 1 else range(node.rank(port)) for port in node.ports}
    return node.match(inputs, range(len(node.output_shape())))


def group_normalization(node: Visit) -> Axes:
    axes, groups = per_channel(node), node.attrs["num_groups"]
    group, _ = node.channels.reshape(axes[1], [groups, node.shape(0)[1] // groups], node.name)
    node.holds_size("num_groups", 0, group)
    return axes


def pooling(node: Visit) -> Axes:
    labels = _only(node.rank(0), 0, 1)
    return node.match({0: labels}, labels)


def sampling(node: Visit) -> Axes:
    """Other inputs say where each channel is read, as boxes and grids do."""
    inputs: dict[int, Labels] = {port: [None] * node.rank(port) for port in node.ports}
    return node.match(inputs | {0: _only(node.rank(0), 1)}, _only(node.rank(0), 1))


def along_attribute_axis(node: Visit) -> Axes:
    labels = _except(node.rank(0), [node.attrs["axis"] % node.rank(0)])
    return node.match({0: labels}, labels, _MIXES)


def along_input_axes(node: Visit) -> Axes:
    """The last input lists the axes that are mixed."""
    labels = _except(node.rank(0), node.axis_list(node.ports[-1]) if len(node.ports) > 1 else [0])
    return node.match({0: labels}, labels, _MIXES)


def reduction(node: Visit) -> Axes:
    reduced, kept = node.axis_list(1), node.attrs["keep_dims"]
    return [() if n in reduced else axis for n, axis in enumerate(node.input(0)) if kept or n not in reduced]


def convolution(node: Visit) -> Axes:
    port, output_axis, input_axis = WEIGHTS[node.type]
    assert output_axis is not None and input_axis is not None
    data, shape, grouped = node.input(0), node.shape(port), node.type in GROUPED
    group: Axis = ()
    inner = data[1]
    if grouped:
        group, inner = node.channels.reshape(data[1], [shape[0], shape[input_axis]], node.name)
    weights = node.input(port, {input_axis: inner} | ({0: group} if grouped else {}))
    for axis in (*data[2:], *weights[2 + grouped :]):
        node.channels.fix(axis, node.obstacle("which slides over them"))
    first = (0,) if grouped else ()
    channels = group + weights[output_axis]
    _add_layer(node, port, channels, (*first, output_axis), (*first, input_axis), 1)
    return [data[0], channels, *(fixed_axis(size, node.obstacle()) for size in node.output_shape()[2:])]


def matmul(node: Visit) -> Axes:
    has_weights = node.is_constant(0) or node.is_constant(1)
    inner = "inner" if has_weights else None
    inputs: dict[int, list[int | str | None]] = {}
    for port, pair in enumerate((["rows", inner], [inner, "columns"])):
        rank, transposed = node.rank(port), node.attrs[("transpose_a", "transpose_b")[port]]
        inputs[port] = [inner] if rank == 1 else [*_trailing(rank - 2), *(pair[::-1] if transposed else pair)]
    outer = [label for port, label in enumerate(("rows", "columns")) if node.rank(port) > 1]
    axes = node.match(inputs, [*_trailing(len(node.output_shape()) - len(outer)), *outer], _WHOLE_HEADS)
    port = int(node.is_constant(1))
    if has_weights:
        labels, label = inputs[port], ("rows", "columns")[port]
        own = (labels.index(label),) if label in labels else ()
        channels = node.input(port)[own[0]] if own else ()
        _add_layer(node, port, channels, own, (labels.index(inner),), inputs[1 - port].index(inner))
    return axes


def _add_layer(
    node: Visit, port: int, channels: Axis, outputs: tuple[int, ...], inputs: tuple[int, ...], data_axis: int
) -> None:
    if node.is_constant(port):
        # Layers that share their weights must go on sharing them, or the model would grow.
        node.share(node.record.sources[port], node.input(port))
        ids = node.channels.flatten(channels, node.name)
        node.findings.layers[node.name] = Layer(ids, port, outputs, inputs, data_axis)


def attention(node: Visit) -> Axes:
    ends: list[Labels] = [("query", None), ("key", None), ("key", None), ("query", "key"), (), (None, None)]
    inputs = {}
    for port in node.ports:
        rank = node.rank(port)
        inputs[port] = [*_trailing(rank - 2), *ends[port]] if rank > 1 and ends[port] else [None] * rank
    return node.match(inputs, [*_trailing(len(node.output_shape()) - 2), "query", None], _WHOLE_HEADS)


def einsum(node: Visit) -> Axes:
    operands, arrow, result = node.attrs["equation"].replace(" ", "").partition("->")
    if not arrow or "." in operands:
        raise LookupError
    terms = operands.split(",")
    varying = "".join(term for port, term in enumerate(terms) if not node.is_constant(port))
    summed = {letter for letter in varying if varying.count(letter) > 1 and letter not in result}
    if any(len(set(term)) < len(term) for term in terms):
        raise LookupError
    inputs = {port: [None if each in summed else each for each in term] for port, term in enumerate(terms)}
    return node.match(inputs, list(result), _WHOLE_HEADS)


def interpolate(node: Visit) -> Axes:
    before, after = node.shape(0), node.output_shape()
    if "shape_calculation_mode" not in node.attrs:
        listed, by_size = list(node.attrs["axes"]), True
    else:
        ports = 4 if node.record.op.get_type_info().version_id == "opset4" else 3
        listed = node.axis_list(ports - 1) if len(node.ports) == ports else list(range(len(before)))
        by_size = node.attrs["shape_calculation_mode"].lower() == "sizes"
    padded = {n for key in ("pads_begin", "pads_end") for n, pad in enumerate(node.attrs[key]) if pad}
    labels = _except(len(before), [n for n, size in enumerate(before) if size != after[n] or n in padded])
    axes = node.match({0: labels}, labels, "which resizes them")
    for element, number in enumerate(listed) if by_size else ():
        node.holds_size(1, element, axes[number])
    return axes


def read_value(node: Visit) -> Axes:
    axes = node.input(0) if node.ports else [node.channels.new(size) for size in node.output_shape()]
    _share_state(node, axes)
    return axes


def assign(node: Visit) -> Axes:
    _share_state(node, node.input(0))
    return node.input(0)


def _share_state(node: Visit, axes: Axes) -> None:
    """An axis whose size changes from one inference to the next, as a cache's length does, is not coupled."""
    key = "state", node.record.op.get_variable_id()
    for first, second in zip(node.findings.shared.setdefault(key, axes), axes, strict=True):
        try:
            node.channels.join(first, second, node.name)
        except LookupError:
            node.channels.fix(first + second, node.obstacle())
