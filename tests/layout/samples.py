"""Small made-up models, and the laws that every scene must keep."""

import random
from itertools import combinations, pairwise

import numpy as np
import openvino as ov
import openvino.opset13 as ops

from graphlab.graph.graph import Graph
from graphlab.layout.view_state import ViewState
from graphlab.normalization.cache import NormalizationCache

ODD_NAMES = [
    '<img src=x onerror="window.hit=1">',
    "a\"b'c",
    "back\\slash\\",
    "new\nline",
    "🍋&amp;",
    "<b>",
    "\\N\x07",
]


def state_of(model):
    graph = Graph(model)
    return ViewState(graph, NormalizationCache(graph).all())


def titles(scene, kind="group"):
    return [box["title"] for box in sorted(scene["boxes"], key=lambda box: box["y"]) if box["kind"] == kind]


def weight(*shape):
    return ops.constant(np.random.default_rng(0).normal(size=shape).astype(np.float32))


def chain(names, make=ops.relu):
    x = start = ops.parameter([1, 8], np.float32, name="x")
    for name in names:
        x = make(x)
        if name is not None:
            x.set_friendly_name(name)
    return ov.Model([x], [start])


def transformer(layers=12, named=True):
    """Each layer has an attention that reads one mask and one shape, and a feed-forward part."""
    tokens, padding = ops.parameter([1, -1, 8], name="tokens"), ops.parameter([1, -1], name="padding")
    mask = ops.unsqueeze(ops.log(ops.abs(ops.floor(ops.sign(padding)))), 1)
    mask.output(0).set_names({"mask", "mask.1", "17"})
    shape, x = ops.shape_of(tokens), tokens
    for layer in range(layers):

        def part(scope, node, layer=layer):
            if named:
                tail = f"aten::op/{node.get_type_name()}_{node.get_instance_id()}"
                node.set_friendly_name(f"__module.model.encoder.layers.{layer}{scope}/{tail}")
            return node

        q, k, v = (part(f".attention.{n}", ops.matmul(x, weight(8, 8), False, False)) for n in "qkv")
        scores = part(".attention", ops.add(part(".attention", ops.matmul(q, k, False, True)), mask))
        mixed = part(".attention", ops.matmul(part(".attention", ops.softmax(scores, -1)), v, False, False))
        x = y = part("", ops.add(x, part(".attention", ops.reshape(mixed, shape, False))))
        for make in (ops.relu, ops.tanh):
            y = part(".mlp", make(part(".mlp", ops.matmul(y, weight(8, 8), False, False))))
        x = part("", ops.add(x, part(".mlp", ops.negative(y))))
    return ov.Model([x], [tokens, padding])


def residual_network(blocks):
    """Unnamed residual blocks. The first has a convolution in its skip connection."""

    def convolution(x):
        return ops.add(
            ops.convolution(x, weight(4, 4, 1, 1), [1, 1], [0, 0], [0, 0], [1, 1]), weight(1, 4, 1, 1)
        )

    start = ops.parameter([1, 4, 2, 2], np.float32, name="x")
    x = ops.relu(convolution(start))
    for number in range(blocks):
        added = ops.add(
            x if number else convolution(x), convolution(ops.relu(convolution(x))), name=f"add{number}"
        )
        x = ops.relu(added, name=f"relu{number}")
    return ov.Model([ops.reduce_mean(x, [2, 3])], [start])


def branching():
    """An If whose branches are a Relu and a Tanh."""
    x, flag = ops.parameter([2], name="x"), ops.parameter([], bool, name="flag")
    choice = ops.if_op(flag.output(0))
    inputs = [ops.parameter([2], name=f"{side}_in") for side in ("then", "else")]
    ends = [ops.result(ops.relu(inputs[0], name="yes")), ops.result(ops.tanh(inputs[1], name="no"))]
    choice.set_then_body(ov.Model(ends[:1], inputs[:1]))
    choice.set_else_body(ov.Model(ends[1:], inputs[1:]))
    choice.set_input(ops.abs(x, name="before").output(0), *inputs)
    choice.set_friendly_name("choice")
    return ov.Model([ops.negative(choice.set_output(*ends), name="after")], [x, flag])


def random_graph(seed, size, reach):
    """Random wiring, under random scopes that feed each other."""
    rng = random.Random(seed)
    made = [start := ops.parameter([4], name="x")]
    unread = {0: None}
    for number in range(1, size):
        picks = [rng.randrange(max(0, number - reach), number) for _ in range(rng.choice([1, 2, 2]))]
        node = (ops.relu if len(picks) == 1 else ops.maximum)(*(made[pick] for pick in picks))
        scope = f"s{(number + rng.randrange(12)) // 25}/t{rng.randrange(2)}/" if seed % 2 else ""
        node.set_friendly_name(f"{scope}n{number}")
        made.append(node)
        for pick in picks:
            unread.pop(pick, None)
        unread[number] = None
    return ov.Model([made[number] for number in unread], [start])


def check_scene(state, scene):
    boxes = {box["id"]: box for box in scene["boxes"]}
    items = boxes | {frame["id"]: frame for frame in scene["frames"]}
    whole = {"x": 0, "y": 0, "w": scene["width"], "h": scene["height"]}
    siblings = {}
    for item in items.values():
        outer = items.get(item["parent"], whole)
        for at, size in ("xw", "yh"):
            assert outer[at] <= item[at] and item[at] + item[size] <= outer[at] + outer[size]
        siblings.setdefault(item["parent"], []).append(item)
    for one, other in (pair for level in siblings.values() for pair in combinations(level, 2)):
        assert any(
            a[at] + a[size] <= b[at] for at, size in ("xw", "yh") for a, b in [(one, other), (other, one)]
        )

    drawn = set()
    for wire in scene["wires"]:
        points = list(zip(wire["points"][::2], wire["points"][1::2], strict=True))
        source, target = boxes[wire["from"]], boxes[wire["to"]]
        assert (points[0][1], points[-1][1]) == (source["y"] + source["h"], target["y"])
        assert (points[0][0] - source["x"], wire["tensor"]) in [(x, t) for x, _, t in source["outs"]]
        assert (points[-1][0] - target["x"], wire["tensor"]) in [(x, t) for x, _, t in target["ins"]]
        for (x0, y0), (x1, y1) in pairwise(points):
            assert y0 <= y1
            left, right = sorted((x0, x1))
            assert not any(
                left < b["x"] + b["w"] and right > b["x"] and y0 < b["y"] + b["h"] and y1 > b["y"]
                for b in boxes.values()
            ), "a wire crosses a box"
        drawn.add((wire["to"], scene["tensors"][wire["tensor"]][0]))
    for box in boxes.values():
        ports = [port for _, port, _ in sorted(box["ins"], key=lambda end: end[0]) if port is not None]
        assert ports == sorted(ports)
        drawn.update(
            (box["id"], scene["tensors"][t][0] if t >= 0 else "more") for _, t, _ in box.get("stubsIn", ())
        )

    # Every edge between two drawn operators is a wire or a stub.
    for name, record in state.graph.records.items():
        for source, index in record.sources:
            if f"n{name}" in boxes and f"n{source}" in boxes and f"gbody {name}" not in items:
                assert drawn & {(f"n{name}", f"{source}:{index}" if index else source), (f"n{name}", "more")}
