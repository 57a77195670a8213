"""The forms for replace, insert and add: a searchable list of operators, and fields from the schema."""

from contextlib import nullcontext, suppress
from typing import Any

from graphlab.errors import EditError, EditRejected
from graphlab.graph.graph import Graph, TensorRef
from graphlab.graph.handles import Node, Tensor
from graphlab.layout.style.op_categories import category_of
from graphlab.opset import attributes, schema
from graphlab.opset.schema import OpSchema
from graphlab.text import join_names, plural
from graphlab.widgets.forms import op_suggestions, parse
from graphlab.widgets.forms.edit import CLICK_TO_FILL, OPERAND_HINT, Form, nearby_tensors
from graphlab.widgets.selection import Selection
from graphlab.widgets.vdom import REDRAW, Element, Values, choice_field, muted, tag, tail, text_field


class OperatorFields:
    """The operator that is chosen in a form, and the values of its fields.

    A field's name includes the operator's name, so text typed for one operator is never used for another.
    """

    def __init__(self, values: Values) -> None:
        self.values = values
        if not values.get("operator"):
            raise EditError("Choose an operator from the list.")
        try:
            newest = schema.operator(values["operator"])
            self.operator = schema.operator(values.get(f"{newest.type} version", newest.qualified_name))
        except EditRejected as reason:
            raise reason._wrapped(EditError, "") from None
        # Error messages repeat this argument, so it names the opset only for an older version.
        self.op = self.operator.type if schema.is_newest(self.operator) else self.operator.qualified_name

    @classmethod
    def if_chosen(cls, values: Values) -> "OperatorFields | None":
        with suppress(EditError):
            return cls(values)
        return None

    def _name(self, field: object) -> str:
        return f"{self.operator.qualified_name} {field}"

    def _port_label(self, port: int) -> str:
        return self.operator.port(port) if self.operator.counts else f"input {port}"

    def _ports(self, given: int) -> int:
        if self.operator.counts is not None:
            return max(self.operator.counts)
        filled = (port for port in range(len(self.values) + given) if self.values.get(self._name(port)))
        return max(given, max(filled, default=0) + 1) + 1

    def fields(
        self, graph: Graph, near: str | None, inputs: list[TensorRef], known: Values, first: int = 0
    ) -> list[Any]:
        """`inputs` and the `known` attributes are the initial values. Ports before `first` get no field."""
        operator, (list_id, nearby) = self.operator, nearby_tensors(graph, near)
        versions = {each.qualified_name: each.opset for each in schema.versions(operator.type)}
        version = choice_field(f"{operator.type} version", "Version", versions, live=REDRAW)
        needed = min(operator.counts or [1])
        ports = [
            text_field(
                self._name(port),
                self._port_label(port),
                parse.operand_text(graph, inputs[port]) if port < len(inputs) else "",
                hint=OPERAND_HINT if port < needed else "optional",
                data_operand="needed" if port < needed else "optional",
                list=list_id,
                live=None if operator.counts else REDRAW,
            )
            for port in range(first, self._ports(len(inputs)))
        ]
        settings = [
            parse.attribute_field(self._name(name), each, known.get(name, each.default))
            for name, each in operator.attributes.items()
        ]
        return [
            len(versions) > 1 and version,
            _part("Inputs", ports and [*ports, muted(CLICK_TO_FILL)]),
            _part("Attributes", settings),
            nearby,
        ]

    def operands(
        self, graph: Graph, shown: list[TensorRef], own: list[TensorRef], first: int = 0
    ) -> list[Any]:
        """The operands for one target. A field that still shows `shown[port]` gives its `own[port]`."""
        found: list[Any] = []
        for port in range(first, self._ports(len(shown))):
            default = parse.operand_text(graph, shown[port]) if port < len(shown) else ""
            text = self.values.get(self._name(port), default)
            if text and text == default:
                found += [Tensor(graph, ref) for ref in own[port : port + 1]]
            else:
                found.append(parse.operand(text) if text.strip() else None)
        while found and found[-1] is None:
            found.pop()
        missing = first + len(found)
        if missing < min(self.operator.counts or [1]):
            needs = f"{self.operator.type} needs {self._port_label(missing)!r}"
            raise EditError(f"{needs}. Click a node, or type a tensor's name or numbers.")
        empty = [port for port, each in enumerate(found, first) if each is None]
        if empty and self.operator.counts:
            raise EditError(f"Give {self._port_label(empty[0])!r} too: only the last inputs can be left out.")
        return [each for each in found if each is not None]

    def changed_attributes(self, known: Values) -> dict[str, Any]:
        found = {}
        for name, each in self.operator.attributes.items():
            value = known.get(name, each.default)
            default = parse.format_attribute(each, value)
            text = self.values.get(self._name(name), default)
            # An unchecked box means False, even if the attribute has no default.
            if text != default or (value is None and text is False):
                found[name] = parse.attribute_value(each, text)
        return found


def _part(title: str, fields: list[Element]) -> Element | None:
    return tag("div", tag("h4", title), fields, style="fields", key=title) if fields else None


def _picker(first: list[str]) -> Element:
    items, count = op_suggestions.choices(first)
    return tag(
        "picker", name="operator", label="Operator", items=items, likely=count, live=REDRAW, key="picker"
    )


def _inputs_for(operator: OpSchema, selection: Selection) -> tuple[list[TensorRef], bool]:
    """The new operator's initial inputs, and whether `replace` would choose the same ones by default."""
    graph, most = selection.graph, max(operator.counts) if operator.counts else None
    if selection.node is None:
        inputs = [each._ref for each in selection.subgraph.inputs]
    else:
        inputs = list(selection.node._record.sources)
        if most is not None and most < len(inputs):
            inputs = [ref for ref in inputs if not graph.records[ref[0]].constant]
    if operator.type == "Constant":
        return [], False
    return inputs[:most], most is None or len(inputs) <= most


def _attributes_for(operator: OpSchema, node: Node | None) -> dict[str, Any]:
    """The old node's attributes that the new operator accepts, such as a MaxPool's for an AvgPool."""
    found: dict[str, Any] = {}
    if node and category_of(node.type) == category_of(operator.type):
        for name, value in node.attrs.items():
            with suppress(EditRejected):
                found |= attributes.checked(operator, {name: value})
        # Older poolings have no dilations.
        if "kernel" in found and "dilations" in operator.attributes and not found.get("dilations"):
            found["dilations"] = [1] * len(found["kernel"])
    return found


def replace(selection: Selection) -> Form:
    session, graph, node = selection.session, selection.graph, selection.node
    op_types = {each.type for each in selection.nodes}
    op_type = next(iter(op_types)) if len(op_types) == 1 else None
    scopes: dict[str, tuple[str, list[Selection]]] = {}
    if node or op_type:
        label = "Only this node" if node else f"Each of the {len(selection.names)} selected"
        scopes["each"] = (label, [Selection(session, [name]) for name in selection.names])
    if not node:
        scopes["subgraph"] = ("The selection, as one subgraph", [selection])
    if op_type and len(same := session.find(type=op_type)) > len(selection.names):
        # The selected node comes first, since the fields show its inputs.
        names = dict.fromkeys([selection.names[0], *(each.name for each in same)])
        scopes["all"] = (
            f"All {plural(len(same), op_type + ' node')}",
            [Selection(session, [n]) for n in names],
        )
    first = next(iter(scopes))
    picker = _picker(op_suggestions.replacements_for(op_type) if op_type else op_suggestions.FOR_SUBGRAPH)

    def fields(values: Values) -> list[Any]:
        options = {key: label for key, (label, _) in scopes.items()}
        found: list[Any] = [
            picker,
            len(options) > 1 and choice_field("scope", "Apply to", options, live=REDRAW),
        ]
        if choice := OperatorFields.if_chosen(values):
            sample, operator = scopes[values.get("scope", first)][1][0], choice.operator
            inputs, known = _inputs_for(operator, sample)[0], _attributes_for(operator, sample.node)
            found += choice.fields(graph, sample.names[0], inputs, known)
        return found

    def submit(values: Values) -> None:
        _replace_each(OperatorFields(values), scopes[values.get("scope", first)][1])

    return Form(
        "Replace", "Replace", fields, submit, f"{node.name} ({node.type})" if node else selection.title
    )


def _replace_each(choice: OperatorFields, targets: list[Selection]) -> None:
    operator, sample = choice.operator, targets[0]
    session, graph, shown = sample.session, sample.graph, _inputs_for(operator, sample)[0]
    changed = choice.changed_attributes(_attributes_for(operator, sample.node))
    calls = []
    for target in targets:
        own, implied = _inputs_for(operator, target)
        operands = choice.operands(graph, shown, own)
        if implied and [getattr(each, "_ref", None) for each in operands] == own:
            operands = []
        # Another version of one operator inherits the attributes in `replace`.
        inherited = target.node.attrs if target.node and target.node.type == operator.type else {}
        copied = {
            name: value
            for name, value in _attributes_for(operator, target.node).items()
            if name not in inherited and value != operator.attributes[name].default
        }
        calls.append((target.target, operands, copied | changed))
    if len(calls) > 1 and all(not operands and attrs == calls[0][2] for _, operands, attrs in calls):
        nodes = [Node(graph, name) for name in graph.sorted(each.names[0] for each in targets)]
        session.replace(nodes, choice.op, **calls[0][2])
        return
    with session.transaction() if len(calls) > 1 else nullcontext():
        for what, operands, attrs in calls:
            session.replace(what, choice.op, *operands, **attrs)


def insert(selection: Selection) -> Form:
    session, graph, edge, tensors = selection.session, selection.graph, selection.edge, selection.tensors
    picker = _picker(op_suggestions.INSERTED)
    # Each place is a tensor, and the consumers that move to the new node. None means all of them.
    places: dict[str, tuple[Tensor, list[Any] | None]] = {}
    if edge and len(graph.consumers(tensors[0]._ref)) > len(edge.consumers) + (edge.output is not None):
        consumers: list[Any] = [Node(graph, name) for name in dict(edge.consumers)]
        places["Only on this edge"] = (tensors[0], consumers + [edge.output] * (edge.output is not None))
    for tensor in tensors:
        places["For all consumers" if len(tensors) == 1 else f"After {tensor.name}"] = (tensor, None)

    def place(values: Values) -> tuple[Tensor, list[Any] | None]:
        return places[values.get("place", next(iter(places)))]

    def fields(values: Values) -> list[Any]:
        ref, choice = place(values)[0]._ref, OperatorFields.if_chosen(values)
        where = len(places) > 1 and choice_field("place", "Where", {each: each for each in places})
        return [picker, where, choice and choice.fields(graph, ref[0], [ref], {}, first=1)]

    def submit(values: Values) -> Node:
        (tensor, before), choice = place(values), OperatorFields(values)
        operands = choice.operands(graph, [tensor._ref], [tensor._ref], first=1)
        return session.insert(tensor, choice.op, *operands, before=before, **choice.changed_attributes({}))

    return Form(
        "Insert a node", "Insert", fields, submit, f"After {tensors[0].name if edge else selection.title}"
    )


def add(selection: Selection) -> Form:
    """The outputs of the selected nodes are the first inputs, in click order, which matters for a Concat."""
    session, graph = selection.session, selection.graph
    place = {name: number for number, name in enumerate(selection.click_order)}
    tensors = sorted(selection.tensors, key=lambda tensor: place[tensor._ref[0]])
    picker = _picker(op_suggestions.JOINING if tensors else op_suggestions.ADDED)
    selected = [tensor._ref for tensor in tensors]

    def inputs(operator: OpSchema) -> list[TensorRef]:
        return [] if operator.type == "Constant" else selected[: max(operator.counts or [len(selected)])]

    def fields(values: Values) -> list[Any]:
        choice, near = OperatorFields.if_chosen(values), selected[-1][0] if selected else None
        name = text_field("name", "Name", hint="optional")
        return [picker, name, choice and choice.fields(graph, near, inputs(choice.operator), {})]

    def submit(values: Values) -> Node:
        choice = OperatorFields(values)
        given = inputs(choice.operator)
        operands, attrs = choice.operands(graph, given, given), choice.changed_attributes({})
        return session.add(choice.op, *operands, name=values["name"] or None, **attrs)

    about = "It is exported once it has a consumer or is an output."
    if tensors:
        names = join_names(tail(tensor.name, 32) for tensor in tensors)
        return Form("Join", "Join", fields, submit, f"A new node reads {names}. {about}")
    return Form("Add a node", "Add", fields, submit, about)
