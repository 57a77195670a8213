"""The forms that quantize, set a precision, find sensitive layers and check the range of FP16."""

from typing import Any, NamedTuple

from graphlab.analysis.measure.ablate import Ablation
from graphlab.analysis.measure.scorer import headline
from graphlab.analysis.measure.statistics import Statistics
from graphlab.edits.edit import format_value
from graphlab.errors import RunError
from graphlab.graph.graph import Graph
from graphlab.graph.handles import Node
from graphlab.graph.names import is_node
from graphlab.opset.traits import QUANTIZERS
from graphlab.precision.quantize import SUBSET_SIZE
from graphlab.precision.stored import bytes_for_fp32, keeps_fp32, quantized_layers
from graphlab.precision.to_float import convertible
from graphlab.runtime.inputs import recent
from graphlab.session import Session
from graphlab.text import format_bytes, plural
from graphlab.widgets.colouring import Colouring
from graphlab.widgets.forms import measure, parse
from graphlab.widgets.forms.edit import Form, Question, path_field
from graphlab.widgets.forms.surgery import sample_fields, samples
from graphlab.widgets.notifications import Message
from graphlab.widgets.selection import Selection
from graphlab.widgets.sqnr import format_sqnr
from graphlab.widgets.vdom import (
    REDRAW,
    Values,
    choice_field,
    flag_field,
    full_name,
    limited,
    muted,
    row,
    tag,
    text_field,
)

_PRECISIONS = {
    "f32": "FP32: no quantizers, and kept in FP32",
    "f16": "FP16 weights",
    "int8": "INT8 weights",
    "int4": "INT4 weights",
}
_ROWS = 8
_WITHOUT_DATA = "Without one, it uses your last inputs or else random ones."


class Sensitivity(NamedTuple):
    """The score after returning each quantized layer to float."""

    ablation: Ablation
    costs: dict[str, int]
    """The bytes by which the model grows, by the layer's name."""
    weights_from: Session | None

    def gains(self) -> Colouring:
        """The more a layer gains, the stronger its colour."""
        metric = self.ablation._metric
        sign, text = (
            1 if metric.higher_is_better else -1,
            format_sqnr if metric.name == "sqnr" else metric.format,
        )
        scores = {name: sign * score for name, score in self.ablation.items()}
        return Colouring(scores, f"{metric.label} with this layer in FP32", lambda value: text(sign * value))


def has_quantizers(graph: Graph) -> bool:
    return any(record.type in QUANTIZERS for record in graph.records.values())


def _float_model_field() -> Any:
    return path_field(
        "float", "Float weights from", ".xml", ".onnx", hint="the model before it was quantized"
    )


def _weight_bytes(session: Session, before: int) -> str:
    after = session.summary().weight_bytes
    return f"The weights took {format_bytes(before)}, and now take {format_bytes(after)}."


def quantize(selection: Selection) -> Form:
    session = selection.session

    def submit(values: Values) -> Message:
        given, before = samples(session, values), session.summary().weight_bytes
        size = parse.numbers(values["subset_size"], "the number of samples", "300", integers=True)
        ignore = selection.targets if values.get("ignore") else ()
        options: dict[str, Any] = {"model_type": "transformer"} if values.get("transformer") else {}
        session.quantize(given, ignore=ignore, subset_size=size, progress=form.progress, **options)
        session._remember_dataset(given, None)
        count = plural(len(quantized_layers(selection.graph)), "layer")
        # The history has the result and not the data, so it cannot show this call.
        options |= {"subset_size": size} if size != SUBSET_SIZE else {}
        data = format_value(path) if (path := values["data"].strip()) else "data"
        keywords = [f"{key}={format_value(value)}" for key, value in options.items()]
        call = ", ".join([data, *["ignore=selection"] * bool(ignore), *keywords])
        return Message("good", f"Quantized {count} with s.quantize({call}). {_weight_bytes(session, before)}")

    fields = [
        selection.is_nodes and flag_field("ignore", "Leave the selection in float", True),
        flag_field("transformer", "It is a transformer"),
        sample_fields(session, text_field("subset_size", "Most samples", str(SUBSET_SIZE))),
    ]
    about = "INT8 weights and activations for the whole model. NNCF calibrates them on the data set."
    form = Form("Quantize", "Quantize", fields, submit, about)
    return form


def set_precision(selection: Selection) -> Form:
    session, graph, float_field = selection.session, selection.graph, _float_model_field()
    whole = selection.is_empty

    def fields(values: Values) -> list[Any]:
        precision = values.get("precision", "f32")
        return [
            choice_field("precision", "Precision", _PRECISIONS, "f32", wide=True, live=REDRAW),
            precision == "f32"
            and [float_field, muted("It is needed only if the file was loaded quantized.")],
            precision == "int4" and text_field("group_size", "Group size", hint="128"),
        ]

    def submit(values: Values) -> Message:
        before, options = session.summary().weight_bytes, {}
        if path := values.get("float", "").strip():
            options["weights_from"] = path
        if size := values.get("group_size", "").strip():
            options["group_size"] = parse.numbers(size, "the group size", "128", integers=True)
        target = (
            session.subgraph([n for n in graph.order() if is_node(graph, n)]) if whole else selection.target
        )
        session.set_precision(target, values["precision"], **options)
        return Message("good", _weight_bytes(session, before))

    about = "The whole model" if whole else selection.title
    return Form("Set precision", "Set", fields, submit, about, "Setting the precision")


def find_sensitive_layers(selection: Selection) -> Form:
    session, graph = selection.session, selection.graph
    everywhere, selected = quantized_layers(graph), set(selection.names)
    chosen = [name for name in everywhere if name in selected]
    layers = chosen if chosen[1:] else everywhere
    loaded_quantized = not set(layers).isdisjoint(quantized_layers(session._history.original))

    def submit(values: Values) -> Message:
        runtime, arguments = session._runtime, measure.dataset_arguments(session, values)
        source = session._session_of(path) if (path := values.get("float", "").strip()) else None
        if arguments["inputs"] is None:
            raise measure.no_dataset(session)
        arguments["other"] = arguments["other"] or source
        ablation = session.ablate(
            layers,
            edit=lambda copy, layer: copy.set_precision(layer, "f32", weights_from=source),
            progress=form.progress,
            **arguments,
        )
        rounded = source is None and loaded_quantized
        if rounded and arguments["other"] is None and ablation._metric.needs == "reference":
            raise RunError(
                "The model was loaded quantized, so there is no float model to compare with. "
                "Fill in Float weights from, or give labels."
            )
        result = Sensitivity(ablation, {name: bytes_for_fp32(graph, name) for name in layers}, source)
        runtime.notify(result)
        text = f"Tried {plural(len(ablation) + len(ablation.refused), 'layer')}. The model has not changed."
        text += " Without a float model, the weights stayed rounded." * rounded
        colours = result.gains() if len(set(ablation.values())) > 1 else None
        return Message("warning" if rounded else "good", text, colours=colours, tab="Compare")

    fields = [
        measure.dataset_fields(session, {}),
        loaded_quantized and _float_model_field(),
        measure.dataset_options(session, {}),
    ]
    about = f"Scores the model with each of {plural(len(layers), 'quantized layer')} in FP32, one at a time."
    form = Form("Find sensitive layers", "Find", fields, submit, about, highlight=lambda _: layers)
    return form


def _to_keep_in_fp32(graph: Graph, statistics: Statistics) -> list[str]:
    """A consumer needs FP32 too, since its input would otherwise be converted to FP16."""
    large = [node.name for node in statistics.overflow]
    names = graph.sorted({*large, *(consumer for name in large for consumer in graph.successors(name))})
    return [name for name in names if convertible(graph, name) and not keeps_fp32(graph.records[name].op)]


def check_fp16_range(selection: Selection) -> Form:
    session, graph = selection.session, selection.graph
    data_fields = sample_fields(session)
    found: Statistics | None = None

    def flagged(_: Values) -> list[str]:
        nodes = [found.first_nan, *found.overflow] if found else []
        return list(dict.fromkeys(node.name for node in nodes if node is not None))

    def fields(values: Values) -> list[Any]:
        def one(name: str) -> Any:
            assert found is not None
            largest = f"{max(found[name].max, -found[name].min):.3g}"
            is_first_nan = found.first_nan is not None and found.first_nan.name == name
            return row(full_name(name), "first NaN" if is_first_nan else largest)

        names = flagged(values)
        heading = row(tag("span", "Node", style="muted"), "Largest value")
        hint = not (found or session._last_dataset) and muted(_WITHOUT_DATA)
        verdict = found and names and tag("details", tag("summary", "Details"), muted(found.verdict))
        return [
            data_fields,
            hint,
            verdict,
            names and tag("div", heading, limited(names, _ROWS, one), style="fields"),
        ]

    def submit(values: Values) -> Message | Question:
        nonlocal found
        if found and "agreed" in values:
            names = _to_keep_in_fp32(graph, found)
            session.set_precision([Node(graph, name) for name in names], "f32")
            return Message("good", f"Marked {plural(len(names), 'node')} to stay in FP32.")
        found, given, last = None, samples(session, values, required=False), session._last_dataset
        if given is None and (feed := recent.inputs_for_run(session._runtime)):
            found = session.statistics([feed], progress=form.progress)
            session._last_dataset = last
        else:
            found = session.statistics(given, progress=form.progress)
        if names := _to_keep_in_fp32(graph, found):
            # The verdict has long node names, which would push the offer out of sight.
            text = (
                f"On {plural(found.samples, 'sample')}, the values of {plural(len(found.overflow), 'node')} "
                "do not fit in FP16. They and their consumers can be marked to stay in FP32."
            )
            return Question(headline(found._conditions, text), f"Keep {plural(len(names), 'node')} in FP32")
        marked = all(keeps_fp32(node._record.op) for node in found.overflow)
        text = found.verdict + " They are marked to stay in FP32." * bool(found.overflow and marked)
        return Message(
            "good" if marked and not found.first_nan else "warning", text, nodes=flagged(values), reveal=True
        )

    about = "Runs in FP32, and finds the values beyond 65,504 and the first NaN. No FP16 device is needed."
    form = Form("Check FP16 range", "Check", fields, submit, about, highlight=flagged)
    return form
