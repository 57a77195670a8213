"""The fields of a data set, and the form that tries removing each of several nodes."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

from graphlab.analysis.measure.metrics import METRICS, Metric
from graphlab.errors import EditError, RunError
from graphlab.graph.blocks import blocks
from graphlab.graph.graph import ROOTS, Graph
from graphlab.graph.metadata import labels_of
from graphlab.graph.shape_subgraphs import shape_nodes
from graphlab.runtime.datasets.dataset import Source
from graphlab.runtime.inputs import recent
from graphlab.runtime.inputs.images import Images, as_images, images
from graphlab.session import Session
from graphlab.text import plural
from graphlab.widgets.colouring import Colouring
from graphlab.widgets.forms import parse
from graphlab.widgets.forms.edit import Form, path_field
from graphlab.widgets.forms.inputs import image_fields, options, with_overrides
from graphlab.widgets.notifications import Message
from graphlab.widgets.selection import Selection
from graphlab.widgets.sqnr import by_sqnr
from graphlab.widgets.vdom import REDRAW, Values, choice_field, flag_field, muted, text_field


class Targets(NamedTuple):
    """One choice of the form."""

    label: str
    names: list[str]
    """Of nodes, or of blocks."""


def other_model_fields(typed: Values) -> list[Any]:
    about = "Convert the inputs where an edit changed what the model takes. Off: both get the same values."
    return [
        text_field("other", "Other model", typed.get("other", ""), hint="the model as loaded"),
        flag_field("adapt", "Convert inputs", typed.get("adapt", True), title=about),
    ]


def _name(source: Source) -> str:
    return repr(source.inputs).strip("<>") if isinstance(source.inputs, Images) else str(source)


def describe(session: Session) -> str:
    """What was just measured on, as a phrase that follows "on". Empty for the default inputs."""
    if session._last_dataset:
        return _name(session._last_dataset)
    runtime = session._runtime
    return "" if recent.inputs_for_compare(runtime) is None else recent.describe(runtime)


def dataset_fields(session: Session, typed: Values) -> list[Any]:
    last = session._last_dataset
    if session._runtime.tokenizer:
        kinds, suffixes = ".txt file with a text on each line", (".txt", ".npz")
    else:
        kinds, suffixes = "folder of images, or .npz file", ("/", ".npz")
    hint = f"the last one: {_name(last)}" if last else kinds
    return path_field("data", "Data set", *suffixes, hint=hint, default=typed.get("data", ""))


def no_dataset(session: Session) -> RunError:
    kind = "a .txt file with a text on each line" if session._runtime.tokenizer else "a folder of images"
    return RunError(f"Give a data set: {kind}, or an .npz file.")


def dataset_options(session: Session, typed: Values) -> Any:
    metrics = {"": "Automatic"} | {name: metric.label for name, metric in METRICS.items()}
    outputs = {each.name: each.name for each in session.outputs}
    return options(
        text_field("labels", "Labels", typed.get("labels", ""), hint="the data set's, or .npy file"),
        choice_field("metric", "Metric", metrics, typed.get("metric", "")),
        len(outputs) > 1 and choice_field("output", "Output", outputs, typed.get("output", "")),
        other_model_fields(typed),
        image_fields(typed),
    )


def _numbered_by_name(session: Session, path: str) -> Any:
    """The folder's images, if its subfolders have the names of the model's labels. Otherwise the path."""
    classes = labels_of(session._graph.model)
    found = as_images(path) if classes else None
    if found is None or found.labels_in(classes) is None:
        return path
    return images(found, classes=classes)


def dataset_arguments(session: Session, values: Values) -> dict[str, Any]:
    """For `evaluate` and `ablate`. `inputs` is None if no data set is given and none was used before."""
    path = values["data"].strip()
    source = Source(_numbered_by_name(session, path)) if path else session._last_dataset or Source(None)
    return {
        "inputs": with_overrides(source.inputs, values),
        "labels": parse.read_npy(values["labels"]) if values["labels"].strip() else source.labels,
        "metric": values["metric"] or None,
        "output": values.get("output"),
        "other": values["other"].strip() or None,
        "adapt": values["adapt"],
    }


def harm(scores: Mapping[str, float], metric: Metric) -> Colouring:
    """The worse the score after a removal, the larger its number."""
    if metric.name == "sqnr":
        return by_sqnr(scores, "SQNR after removing")
    sign = -1 if metric.higher_is_better else 1
    signed = {name: sign * score for name, score in scores.items()}
    return Colouring(signed, f"{metric.label} after removing", lambda value: metric.format(sign * value))


def _operators(graph: Graph) -> list[str]:
    """The nodes that compute activations."""
    sizes, records = shape_nodes(graph), (graph.records[name] for name in graph.order())
    computed = (r.name for r in records if not r.constant and r.type not in (*ROOTS, "Parameter"))
    return [name for name in computed if name not in sizes and name not in graph.dangling]


def _choices(selection: Selection) -> list[Targets]:
    """The most likely choice comes first: the selection if it has several parts, or else all of its kind."""
    graph, selected = selection.graph, set(selection.names)
    operators, found, by_type = _operators(graph), blocks(graph), defaultdict(list)
    for name in operators:
        by_type[graph.records[name].type].append(name)
    nodes = [name for name in operators if name in selected]
    computed = set(operators)
    whole = [block.name for block in found if selected.issuperset(computed.intersection(block.names))]

    def of_type(name: str) -> Targets:
        return Targets(f"All {name} nodes ({len(by_type[name]):,})", by_type[name])

    all_blocks = Targets(f"All blocks ({len(found):,})", [block.name for block in found])
    choices = [
        Targets(f"The selected blocks ({len(whole):,})", whole if len(whole) > 1 else []),
        all_blocks if whole and len(found) > 1 else None,
        Targets(f"The selected nodes ({len(nodes):,})", nodes if len(nodes) > 1 else []),
        of_type(graph.records[nodes[0]].type) if len(nodes) == 1 else None,
        all_blocks if len(found) > 1 else None,
        *map(of_type, sorted(by_type, key=lambda name: -len(by_type[name]))),
        all_blocks,
    ]
    return list({each.label: each for each in choices if each and each.names}.values())


def try_removing(selection: Selection, typed: Values | None = None) -> Form:
    """`typed` has the fields of the data set, if the user has filled them in already."""
    session, graph, choices = selection.session, selection.graph, _choices(selection)
    if not choices:
        raise EditError("The model has no operators to remove.")
    members = {block.name: block.names for block in blocks(graph)}

    def targets(values: Values) -> list[str]:
        return choices[int(values.get("targets", 0))].names

    def submit(values: Values) -> Message:
        runtime, arguments = session._runtime, dataset_arguments(session, values)
        if single_run := arguments["inputs"] is None:
            arguments["inputs"] = recent.inputs_for_compare(runtime)
        ablation = session.ablate(targets(values), progress=form.progress, **arguments)
        if single_run:
            # One run is not a data set to offer later.
            session._last_dataset = None
        runtime.notify(ablation)
        text = f"Tried {plural(len(ablation) + len(ablation.refused), 'removal')}. The model has not changed."
        colours = harm(ablation, ablation._metric) if ablation else None
        return Message("good", text, colours=colours, tab="Compare")

    labels = {str(number): each.label for number, each in enumerate(choices)}
    fields = [
        choice_field("targets", "Remove, one at a time", labels, "0", wide=True, live=REDRAW),
        dataset_fields(session, typed or {}),
        not session._last_dataset and muted("Without one, it uses your last inputs or else random ones."),
        dataset_options(session, typed or {}),
    ]
    form = Form(
        "Try removing each",
        "Try",
        fields,
        submit,
        "Scores the model without each one. The model does not change.",
        highlight=lambda values: [node for name in targets(values) for node in members.get(name, [name])],
    )
    return form
