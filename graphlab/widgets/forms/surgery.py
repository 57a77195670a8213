"""The forms that replace all matches of a pattern, add a batch norm and reinitialize weights."""

from typing import Any

from graphlab.errors import EditError
from graphlab.graph import lookup
from graphlab.graph.graph import TensorRef
from graphlab.graph.handles import Node, Tensor
from graphlab.graph.pattern import Match
from graphlab.session import Session
from graphlab.text import plural
from graphlab.widgets.forms import inputs, measure, op_suggestions, parse
from graphlab.widgets.forms.edit import Form
from graphlab.widgets.forms.operator import OperatorFields, _picker
from graphlab.widgets.notifications import Message
from graphlab.widgets.selection import Selection
from graphlab.widgets.vdom import Values, muted, text_field


def sample_fields(session: Session, *options: Any) -> list[Any]:
    """The fields of a data set that needs no labels, and that goes to the model as it is now."""
    return [measure.dataset_fields(session, {}), inputs.options(*options, inputs.image_fields({}))]


def samples(session: Session, values: Values, *, required: bool = True) -> Any:
    last = session._last_dataset
    given = values["data"].strip() or (last.inputs if last else None)
    if given is None and required:
        raise measure.no_dataset(session)
    return inputs.with_overrides(given, values)


def _sources(match: Match) -> list[TensorRef]:
    return [each._ref for each in (*match.inputs, *match.weights)]


def find_all(selection: Selection) -> Form:
    session, graph, selected = selection.session, selection.graph, set(selection.names)
    matches = [each for each in session.match(selection.subgraph) if isinstance(each, Match)]
    if not matches:
        raise EditError("Nothing matches the selection. Select operators that are connected.")
    example = max(matches, key=lambda each: len(selected.intersection(each._names)))
    data, op_type = [each._ref for each in example.inputs], selection.op_type
    picker = _picker(op_suggestions.replacements_for(op_type) if op_type else op_suggestions.FOR_SUBGRAPH)
    nodes = [name for each in matches for name in each._names]

    def shown(choice: OperatorFields) -> list[TensorRef]:
        return data[: max(choice.operator.counts or [len(data)])]

    def fields(values: Values) -> list[Any]:
        choice = OperatorFields.if_chosen(values)
        return [
            picker,
            choice and choice.fields(graph, selection.names[0], shown(choice), {}),
            choice and muted("For an input or a weight of the selection, each match gets its own."),
        ]

    def submit(values: Values) -> Message:
        choice = OperatorFields(values)
        operands, attrs = choice.operands(graph, shown(choice), shown(choice)), choice.changed_attributes({})
        refs = [
            lookup.tensor(graph, each)._ref if isinstance(each, str | Tensor) else None for each in operands
        ]
        if refs == data:
            session.replace(matches, choice.op, **attrs)
        else:
            places = {ref: number for number, ref in enumerate(_sources(example))}
            with session.transaction():
                for match in matches:
                    # A replacement changes the tensor that the next match consumes, so they are read late.
                    own = _sources(match)
                    given = (
                        Tensor(graph, own[places[ref]]) if ref in places else operand
                        for ref, operand in zip(refs, operands, strict=True)
                    )
                    session.replace(match, choice.op, *given, **attrs)
        return Message("good", f"Replaced {plural(len(matches), 'subgraph')} with {choice.operator.type}.")

    found = f"{len(matches):,} matches are" if matches[1:] else "The only match is"
    about = f"{found} outlined on the canvas. To replace all in one edit, choose an operator."
    return Form("Find all like this", "Replace all", fields, submit, about, highlight=lambda _: nodes)


def can_fuse(selection: Selection) -> bool:
    found = map(selection.session._normalizations.containing, selection.names)
    return selection.is_empty or any(each and each.kind != "input" for each in found)


def fuse_normalization(selection: Selection) -> Message:
    fusion = selection.session.fuse_normalization(None if selection.is_empty else selection.targets)
    reasons = [f"{name!r} stayed: {reason}." for name, reason in fusion.stayed.items()]
    text = " ".join([str(fusion._parts()[0]), *reasons[:2]])
    return Message("warning" if reasons else "good", text, nodes=list(fusion.stayed))


def add_batch_norm(selection: Selection) -> Form:
    session, tensors = selection.session, selection.activations

    def submit(values: Values) -> Node | list[Node]:
        text, given = values["axis"].strip(), samples(session, values)
        axis = parse.numbers(text, "the channel axis", "1", integers=True) if text else None
        targets = tensors if tensors[1:] else tensors[0]
        added = session.add_batch_norm(targets, given, channel_axis=axis, progress=form.progress)
        session._remember_dataset(given, None)
        return added

    fields = [text_field("axis", "Channel axis", hint="automatic"), sample_fields(session)]
    about = f"After {selection.title}. It gets the statistics of the data set, so the outputs stay the same."
    form = Form("Add batch norm", "Add", fields, submit, about)
    return form


def reinitialize(selection: Selection) -> Form:
    def submit(values: Values) -> None:
        seed = parse.numbers(values["seed"], "the seed", "0", integers=True)
        selection.session.reinitialize(selection.targets, seed=seed)

    about = f"Fresh weights for {selection.title}, as PyTorch would draw them. Frozen ones stay."
    return Form("Reinitialize", "Reinitialize", text_field("seed", "Seed", "0"), submit, about)
