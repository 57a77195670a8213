"""`export("model.py")`: PyTorch source and a safetensors file, which need neither graphlab nor OpenVINO."""

from pathlib import Path

from safetensors.torch import save_file

from graphlab.graph.graph import Graph
from graphlab.opset.dtypes import format_output
from graphlab.pytorch.codegen.emit_file import imports, write_text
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
    text = write_text(Lowering(graph, spell_floats=True).run())
    weights = path.with_suffix(".safetensors")
    # Of a tied tensor's names, `load_model` is content with any one.
    tensors = {names[0]: stored.tensor() for stored, names in text.tensors() if stored.view}
    save_file(tensors, weights, {"format": "pt"})

    def listing(names: list[str], tensors: list) -> str:
        return "\n".join(
            f"    {_prose(name)}: {format_output(x)}" for name, x in zip(names, tensors, strict=True)
        )

    path.write_text(
        _FILE.format(
            title=f"{_prose(graph.model.get_friendly_name())}, written by graphlab from an OpenVINO model.",
            inputs=listing(text.program.input_names, graph.model.inputs) or "    none",
            outputs=listing(text.program.output_names, graph.model.outputs),
            imports=imports(text.definitions, loading=True),
            weights=literal(weights.name),
            definitions=text.definitions,
        ),
        encoding="utf-8",
    )


def _prose(name: str) -> str:
    """A name that cannot end the docstring, or the line, that it stands in."""
    return name.encode("unicode_escape").decode("ascii").replace("\\", "\\\\").replace('"', '\\"')
