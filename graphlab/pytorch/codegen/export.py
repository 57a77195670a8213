"""`export("model.py")`: PyTorch source and a safetensors file, which need neither graphlab nor OpenVINO."""

from pathlib import Path

from safetensors.torch import save_file

from graphlab.graph.graph import Graph
from graphlab.opset.dtypes import format_output
from graphlab.pytorch.codegen.emit_file import imports, write_source
from graphlab.pytorch.codegen.ir import literal
from graphlab.pytorch.to_torch.lowering import Lowering

_FILE = '''\
"""{title}

`load()` gives the model with its weights. It is an ordinary `torch.nn.Module`.

Inputs:
{inputs}
Outputs:
{outputs}
"""

{imports}
WEIGHTS = Path(__file__).with_name({weights})


{definitions}

def load(weights: str | Path = WEIGHTS) -> Model:
    model = Model()
    load_model(model, weights)
    return model
'''


def export_source(graph: Graph, path: Path) -> None:
    """Write `path`, and the weights beside it with the suffix `.safetensors`."""
    source = write_source(Lowering(graph, inline_floats=True).run())
    weights = path.with_suffix(".safetensors")
    # `load_model` needs only one of the names of a tied tensor.
    tensors = {names[0]: stored.tensor() for stored, names in source.tensors() if stored.view}
    save_file(tensors, weights, {"format": "pt"})

    def listing(names: list[str], tensors: list) -> str:
        pairs = zip(names, tensors, strict=True)
        return "\n".join(f"    {_escaped(name)}: {format_output(x)}" for name, x in pairs)

    path.write_text(
        _FILE.format(
            title=f"{_escaped(graph.model.get_friendly_name())}, written by graphlab from an OpenVINO model.",
            inputs=listing(source.program.input_names, graph.model.inputs) or "    none",
            outputs=listing(source.program.output_names, graph.model.outputs),
            imports=imports(source.definitions, loading=True),
            weights=literal(weights.name),
            definitions=source.definitions,
        ),
        encoding="utf-8",
    )


def _escaped(name: str) -> str:
    """The name, escaped so that it cannot end the line or the docstring."""
    return name.encode("unicode_escape").decode("ascii").replace("\\", "\\\\").replace('"', '\\"')
