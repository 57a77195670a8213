"""Making a `config.json` describe the edited model.

A setting is changed only if the model as loaded had the value that the file gives. That proves that the
setting means what we read from the graph.
"""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from graphlab.formats.folder.layer_sizes import Sizes, layer_sizes, weight_shapes
from graphlab.graph.blocks import blocks
from graphlab.graph.graph import Graph
from graphlab.opset.traits import ACTIVATIONS
from graphlab.text import join_names

_LAYERS, _KEYS_AND_VALUES = "num_hidden_layers", "num_key_value_heads"
_KEYS = {
    _LAYERS: (_LAYERS, "n_layer", "n_layers", "num_layers"),
    "hidden_size": ("hidden_size", "n_embd", "d_model", "dim"),
    "intermediate_size": ("intermediate_size", "n_inner", "ffn_dim", "hidden_dim"),
    "num_attention_heads": ("num_attention_heads", "n_head", "n_heads", "num_heads"),
    _KEYS_AND_VALUES: (_KEYS_AND_VALUES, "num_kv_heads"),
    "head_dim": ("head_dim",),
}
_PER_LAYER = ("layer_types", "mlp_layer_types", "layers_block_type", "no_rope_layers", "attention_layers")
_BY_POSITION = ("mlp_only_layers", "first_k_dense_replace", "full_attn_idxs", "attention_types")
_INSTEAD_OF_LAYER_TYPES = ("use_sliding_window", "sliding_window_pattern")
_ACTIVATION = ("hidden_act", "hidden_activation", "activation_function", "activation")


def updated_config(
    content: bytes, original: Graph, graph: Graph, loaded_names: Mapping[str, str]
) -> tuple[bytes, list[str]]:
    """The file's new content, and each way in which it does not describe `graph`.

    `loaded_names` maps the nodes of `graph` to those of `original`. If no setting changes, no byte does.
    """
    try:
        config = json.loads(content)
    except (ValueError, RecursionError):
        config = None
    if not isinstance(config, dict):
        return content, ["it is not a JSON object, so it was copied as it is"]
    settings = config["text_config"] if isinstance(config.get("text_config"), dict) else config
    before = dict(settings)
    problems = list(_Update(settings, original, graph, loaded_names).run())
    if settings != before:
        content = (json.dumps(config, indent=2) + "\n").encode()
    return content, problems


class _Update:
    """Its methods change `settings`, and yield the problems."""

    def __init__(
        self, settings: dict[str, Any], original: Graph, graph: Graph, loaded_names: Mapping[str, str]
    ) -> None:
        self.settings, self.original, self.graph = settings, original, graph
        self.old, self.new = weight_shapes(original), weight_shapes(graph)
        self.now = {old: name for name, old in loaded_names.items() if name not in graph.dangling}
        self.blocks = blocks(original)
        self.layers = [[name for name in block.names if name in self.old] for block in self.blocks]
        self.kept = [n for n, layers in enumerate(self.layers) if any(map(self._stays, layers))]
        self.explained: set[str] = set()
        """The layers, by their names as loaded, whose changes the settings state or a problem reports."""

    def run(self) -> Iterator[str]:
        yield from self._depth()
        yield from self._widths()
        yield from self._other_layers()
        yield from self._activations()

    def _stays(self, name: str) -> bool:
        return self.now.get(name) in self.new

    def _changed(self, name: str) -> bool:
        return not self._stays(name) or self.old[name] != self.new[self.now[name]]

    def _set(self, size: str, old: int, new: int) -> bool:
        keys = [key for key in _KEYS[size] if self.settings.get(key, "absent") in (old, None)]
        self.settings.update(dict.fromkeys(keys, new))
        return bool(keys)

    def _depth(self) -> Iterator[str]:
        settings, count = self.settings, len(self.blocks)
        dropped = sorted(set(range(count)).difference(self.kept))
        if not dropped:
            return
        self.explained.update(name for number in dropped for name in self.layers[number])
        if not self._set(_LAYERS, count, len(self.kept)):
            names = join_names(self.blocks[number].name for number in dropped)
            yield f"the model has lost {names}, and no setting counts its {count} blocks"
            return
        for key in _PER_LAYER:
            if isinstance(values := settings.get(key), list) and len(values) == count:
                settings[key] = [values[number] for number in self.kept]
        positional = (*_BY_POSITION, *(() if settings.get("layer_types") else _INSTEAD_OF_LAYER_TYPES))
        if keys := [key for key in positional if settings.get(key)]:
            yield f"the layers have new positions, which {join_names(keys)} may refer to"

    def _widths(self) -> Iterator[str]:
        whole = [layers for n in self.kept if all(map(self._stays, layers := self.layers[n]))]
        if not any(self._changed(name) for layers in whole for name in layers):
            return
        pairs: list[tuple[Sizes, Sizes]] = []
        for layers in whole:
            old = layer_sizes(self.original, self.old, layers)
            new = layer_sizes(self.graph, self.new, [self.now[name] for name in layers])
            if old is None or new is None:
                return
            pairs.append((old, new))
        self.explained.update(name for layers in whole for name in layers)
        old, new = pairs[0]
        uneven = [size for size in new if len({each[size] for _, each in pairs}) > 1]
        # Without a setting of their own, these follow from the others.
        implied = ["head_dim", *[_KEYS_AND_VALUES] * (new[_KEYS_AND_VALUES] == new["num_attention_heads"])]
        for size in new:
            if size in uneven:
                values = sorted({each[size] for _, each in pairs})
                if any(was[size] != now[size] for was, now in pairs):
                    yield f"{size} is one number, and the layers have from {values[0]} to {values[-1]}"
            elif old[size] != new[size] and not self._set(size, old[size], new[size]) and size not in implied:
                yield f"{size} is now {new[size]}, and no setting had its old value of {old[size]}"
        if not {"hidden_size", "num_attention_heads", "head_dim"}.intersection(uneven):
            yield from self._head_size(old, new)
        if "hidden_size" not in uneven:
            self._explain_hidden_size(old["hidden_size"], new["hidden_size"])

    def _head_size(self, old: Sizes, new: Sizes) -> Iterator[str]:
        hidden, heads, size = new["hidden_size"], new["num_attention_heads"], new["head_dim"]
        if all(old[key] == new[key] for key in ("hidden_size", "num_attention_heads", "head_dim")):
            return
        if heads * size != hidden and not self.settings.get("head_dim"):
            # Configurations with grouped-query attention take a head_dim. Older ones always divide.
            if "head_dim" in self.settings or _KEYS_AND_VALUES in self.settings:
                self.settings["head_dim"] = size
            else:
                yield f"it has no head_dim, and {heads} heads of size {size} do not make up {hidden} channels"
                return
        if hidden % heads and not old["hidden_size"] % old["num_attention_heads"]:
            yield f"transformers may reject {heads} heads, which do not divide the hidden size {hidden}"

    def _explain_hidden_size(self, old: int, new: int) -> None:
        for name, shape in self.old.items():
            if self._stays(name) and self.new[self.now[name]] == tuple(new if n == old else n for n in shape):
                self.explained.add(name)

    def _other_layers(self) -> Iterator[str]:
        changed = [name for name in self.old if name not in self.explained and self._changed(name)]
        known = {self.now.get(name) for name in self.old}
        for names, what in (
            ([name for name in changed if not self._stays(name)], "removed"),
            ([name for name in changed if self._stays(name)], "resized"),
            ([name for name in self.new if name not in known], "added"),
        ):
            if names:
                yield f"no setting can say that you {what} {join_names(names, 3)}"

    def _activations(self) -> Iterator[str]:
        key = next((key for key in _ACTIVATION if key in self.settings), None)
        old, new = self.original.records, self.graph.records
        changed = [
            name
            for number in self.kept
            if all(map(self._stays, self.layers[number]))
            for name in self.blocks[number].names
            if old[name].type in ACTIVATIONS - {"Softmax"}
            and (name not in self.now or new[self.now[name]].type != old[name].type)
        ]
        if key and changed:
            yield f"{key} is {self.settings[key]!r}, and you replaced or removed {join_names(changed, 3)}"
