"""The one walk over a graph, which turns each node into a statement."""

import math
from collections import defaultdict
from dataclasses import replace

import openvino as ov

from graphlab.errors import ExportError
from graphlab.graph.constants import read_value
from graphlab.graph.graph import Graph, NodeRecord, TensorRef
from graphlab.graph.names import input_name, output_name
from graphlab.graph.scopes import scopes, stated_scope
from graphlab.opset.dtypes import shape_of, type_name
from graphlab.opset.traits import RESHAPES
from graphlab.pytorch.codegen.identifiers import chosen_name, identifier, verbatim
from graphlab.pytorch.codegen.ir import FLOAT, Code, NoFormError, Program, Routine, Size, Statement
from graphlab.pytorch.dtypes import DECLARED, HELD, is_float
from graphlab.pytorch.to_torch.fuse_bias import unchanged_port, view_of
from graphlab.pytorch.to_torch.op_context import Op
from graphlab.pytorch.to_torch.operators.table import write
from graphlab.pytorch.to_torch.parameter_views import View
from graphlab.pytorch.to_torch.parameters import Storage
from graphlab.pytorch.to_torch.symbolic_axes import input_axes
from graphlab.pytorch.to_torch.symbolic_shapes import (
    Item,
    Value,
    from_array,
    from_items,
    ratios_of,
    size,
    work_out,
)
from graphlab.text import join_names

# Larger constants are never settings such as axes, so their values are not looked at.
_SETTING = 4096
_REARRANGING = RESHAPES | {"Transpose"}
_KEEPING_THE_NAME = _REARRANGING | {"Broadcast", "Convert", "Slice", "StridedSlice"}


class Lowering:
    """Builds `program`.

    With `spell_floats`, lone floats are numbers in the text and not buffers. With `open_state`, each state
    is one more input and output. With `fallback`, operators without a form are left to OpenVINO.
    """

    def __init__(
        self, graph: Graph, *, spell_floats: bool = False, open_state: bool = False, fallback: bool = False
    ) -> None:
        self.graph, self.spell_floats, self.fallback = graph, spell_floats, fallback
        # Only the exports spell floats, and a file cannot fall back on OpenVINO.
        self._advises_fallback = not (fallback or spell_floats)
        self.program = Program()
        self.storage = Storage(graph, self.program)
        self.values: dict[TensorRef, Value] = {}
        self.opened: dict[str, tuple[Code, ov.Output]] | None = {} if open_state else None
        self._routine = self.program.main
        self._states: dict[str, tuple[Code, Routine]] = {}
        self._assigned: list[tuple[NodeRecord, Statement]] = []
        self._sizes: dict[tuple[str, int], Size] = {}
        self._input_axes = input_axes(graph)
        self._problems: dict[str, list[str]] = defaultdict(list)

    def run(self) -> Program:
        """Raises `ExportError`, with all nodes at once, if any has no form."""
        graph, program = self.graph, self.program
        program.input_names = [input_name(graph, name) for name in graph.parameters]
        program.output_names = [output_name(graph, name) for name in graph.results]
        self._fill(graph.model, list(range(len(graph.results))))
        if self._problems:
            raise ExportError(_refusal(self._problems, advise=self._advises_fallback))
        return program

    def body(self, model: ov.Model, name: str, results: list[int]) -> Code:
        outer = self._routine, self._assigned
        mark = self.program.mark("b")
        self._routine = self.program.routines[mark] = Routine(name, tupled=True)
        self._assigned = []
        self._fill(model, results)
        self._routine, self._assigned = outer
        return mark

    def _fill(self, model: ov.Model, results: list[int]) -> None:
        routine, records, top = self._routine, self.graph.records, self._routine is self.program.main
        for parameter in model.get_parameters():
            record = records[parameter.get_friendly_name()]
            name = input_name(self.graph, record.name) if top else chosen_name(record.name)
            code = self.program.mark("v", name and verbatim(name))
            routine.inputs.append(code)
            element = type_name(parameter.get_element_type())
            if top and element == "dynamic":
                raise ExportError(
                    f"Cannot convert to PyTorch: the input {name!r} has no known type. If the model is a "
                    "script module, open it with an example_input that has a tensor for each argument."
                )
            if element not in HELD and element != "dynamic":
                self._problems[f"an input of type {element}"].append(record.name)
            elif top and element in DECLARED:
                code = self.let(
                    record, f"{code}.to({f'{FLOAT}.dtype' if is_float(element) else HELD[element]})"
                )
            self.values[record.name, 0] = Value(code)
        for op in model.get_ordered_ops():
            found = records.get(op.get_friendly_name())
            if found and found.type != "Result" and (found.name, 0) not in self.values:
                self._lower(found)
        for result in (model.get_results()[index] for index in results):
            record, element = records[result.get_friendly_name()], type_name(result.get_element_type())
            value = self.values[record.sources[0]]
            text = str(self.storage.tensor(value, result.input_value(0)))
            if top and element in DECLARED:
                text += f".to({DECLARED[element]})"
            elif top and value.code is None:
                # Or a caller who changes the result in place would change the module.
                text += ".clone()"
            routine.outputs.append(text if text == value.code else self.let(record, text))
        self._finish_state(top)
        self._prune(routine)

    def _prune(self, routine: Routine) -> None:
        needed, kept = set(routine.outputs), []
        for statement in reversed(routine.statements):
            if any(target in needed or target[1] == "s" for target in statement.targets):
                needed.update(statement.reads)
                kept.append(statement)
        routine.statements = kept[::-1]
        for statement in routine.statements:
            if statement.problem:
                self._problems[statement.problem].append(statement.node)

    def _lower(self, record: NodeRecord) -> None:
        values = self._without_statement(record) or self._written(record)
        self.values.update(((record.name, index), value) for index, value in enumerate(values))

    def _without_statement(self, record: NodeRecord) -> list[Value] | None:
        if record.type == "Constant":
            if type_name(record.op.get_output_element_type(0)) not in HELD:
                return None
            shape = tuple(record.op.get_output_shape(0))
            fixed = record.name not in self.storage.weights and math.prod(shape) <= _SETTING
            array = read_value(record.op) if fixed else None
            return [replace(Value() if array is None else from_array(array), view=View(record.name, shape))]
        inputs = [self.values[ref] for ref in record.sources]
        if (port := unchanged_port(self.graph, record)) is not None and inputs[port].known is None:
            return [inputs[port]]
        if record.type == "ShapeOf":
            return self._shape_of(record, inputs[0])
        worked = work_out(
            record.op, record.type, inputs, lambda text: size(self.let(record, text, "n"), text.natural)
        )
        if any(value.view for value in inputs) and (view := view_of(self.graph, (record.name, 0))):
            return [replace(worked[0] if worked else Value(), view=view)]
        return worked

    def _shape_of(self, record: NodeRecord, value: Value) -> list[Value] | None:
        shape = shape_of(record.op.get_input_partial_shape(0))
        if shape is None:
            return None
        items: list[Item] = []
        for axis, length in enumerate(shape):
            # The batch is measured even where the graph fixes it, so that other sizes work where they can.
            follows = axis == 0 and len(shape) > 1 and not self.graph.records[record.sources[0][0]].constant
            if length is not None and not (follows and value.code):
                items.append(length)
                continue
            if same := self._input_axes.get((record.name, axis)):
                key = (self.storage.tensor(self.values[same[0], 0], record.op.input_value(0)), same[1])
            else:
                key = (self.storage.tensor(value, record.op.input_value(0)), axis)
            if key not in self._sizes:
                picture = {2: "height", 3: "width"} if shape[2:] == (None, None) else {}
                hint = {0: "batch", **picture}.get(key[1], "length")
                self._sizes[key] = size(self.let(record, f"{key[0]}.shape[{key[1]}]", "n", hint), True)
            items.append(self._sizes[key])
        return [from_items(items, record.op.output(0))]

    def _written(self, record: NodeRecord) -> list[Value]:
        op = Op(self, record)
        try:
            for element in map(op.output_element, range(op.output_count)):
                if element not in HELD and element != "dynamic":
                    raise NoFormError(f"of type {element}")
            written = write(op)
        except NoFormError as error:
            return self._formless(op, str(error))
        if isinstance(written, Value):
            values = [written]
        elif isinstance(written, list) or op.output_count == 1:
            values = [
                self._result(op, text) for text in (written if isinstance(written, list) else [written])
            ]
        else:
            values = self._unpacked(record, written)
        if record.type == "Broadcast":
            values[0] = replace(values[0], uniform=op.inputs[0].uniform)
        if ratios := ratios_of(record.op, record.type, op.inputs):
            values[0] = replace(values[0], ratios=ratios)
        self.values.update(((absorbed.name, 0), values[0]) for absorbed in op.absorbed)
        return values

    def _result(self, op: Op, text: str) -> Value:
        for value in op.inputs:
            if text == value.code:
                return value
        first = op.inputs[0].code if op.inputs else None
        alone = sum(value.code is not None for value in op.inputs) == 1
        inherits = op.type in _KEEPING_THE_NAME or (alone and op.type == "Multiply")
        return Value(
            self.let(op.record, text, hint=self.program.hints.get(first) if first and inherits else None)
        )

    def _unpacked(self, record: NodeRecord, text: str, problem: str | None = None) -> list[Value]:
        targets = [self.program.mark("v", _hint(record)) for _ in range(record.op.get_output_size())]
        self._routine.statements.append(replace(self._statement(record, [*targets], text), problem=problem))
        return [Value(target) for target in targets]

    def _formless(self, op: Op, aspect: str) -> list[Value]:
        elements = [*map(op.element, range(op.count)), *map(op.output_element, range(op.output_count))]
        ports = [port for port in range(op.count) if op.known(port) is None]
        usable = all(element in HELD for element in elements) and op.type not in ("ReadValue", "Assign")
        if self.fallback and usable:
            mark = self.program.mark("o", identifier(op.type))
            self.program.fallbacks[mark] = op.record.name, ports
            return self._unpacked(op.record, f"{mark}({', '.join(op[port] for port in ports)})")
        version = f" ({op.node.get_type_info().version_id})" if not aspect else f" {aspect}"
        # The inputs are named so that what is wrong further up is reported too.
        reads = ", ".join(value.code for value in op.inputs if value.code)
        return self._unpacked(op.record, reads, op.type + version)

    # For `Op`

    def scope(self, record: NodeRecord) -> tuple[str, ...]:
        if record.type in ("ReadValue", "Assign", "Parameter", "Result"):
            return ()
        scope = scopes(self.graph)[record.name]
        # PyTorch's fused layers do not call their parts, whose names then show only in their weights'.
        for source, _ in record.sources if record.type == "MatMul" else ():
            if (
                source.startswith(f"self.{scope}.")
                and source.endswith(".weight")
                and len(self.graph.successors(source)) == 1
            ):
                scope = source.removeprefix("self.").removesuffix(".weight")
        return tuple(part for part in scope.split(".") if part)

    def _statement(self, record: NodeRecord, targets: list[str], text: str) -> Statement:
        guessed = stated_scope(record.name) is None and record.type not in ("ReadValue", "Assign")
        movable = guessed or all(target[1] == "n" for target in targets)
        return Statement(targets, text, record.name, self.scope(record), movable, record.type in _REARRANGING)

    def let(self, record: NodeRecord, text: str, kind: str = "v", hint: str | None = None) -> Code:
        mark = self.program.mark(kind, hint or (_hint(record) if kind == "v" else "size"))
        self._routine.statements.append(self._statement(record, [mark], text))
        return mark

    def state(self, record: NodeRecord) -> Code:
        variable = record.op.get_variable_id()
        if self.opened is not None:
            if self._routine is not self.program.main:
                raise NoFormError("inside a body")
            if variable not in self.opened:
                self.opened[variable] = self.program.mark("v", "state"), record.op.output(0)
            return self.opened[variable][0]
        if variable not in self._states:
            self._states[variable] = (
                self.program.mark("s", identifier(chosen_name(variable) or "state", "state")),
                self._routine,
            )
        if self._states[variable][1] is not self._routine:
            raise NoFormError("of a variable that another body uses too")
        return self._states[variable][0]

    def assign(self, record: NodeRecord, text: str) -> None:
        self._assigned.append((record, self._statement(record, [self.state(record)], text)))

    def _finish_state(self, top: bool) -> None:
        if self.opened is None:
            # Last of all, because nothing in the graph orders an Assign after its ReadValue.
            self._routine.statements += [statement for _, statement in self._assigned]
        elif top:
            new = {
                record.op.get_variable_id(): self.let(record, statement.text)
                for record, statement in self._assigned
            }
            for variable, (mark, _) in self.opened.items():
                self._routine.inputs.append(mark)
                self._routine.outputs.append(new.get(variable, mark))
                self.program.input_names.append(variable)
                self.program.output_names.append(f"{variable}.next")


def _hint(record: NodeRecord) -> str | None:
    return {"Cos": "cos", "Sin": "sin", "Range": "positions"}.get(record.type)


def _refusal(problems: dict[str, list[str]], *, advise: bool) -> str:
    lines = [f"{problem} at {join_names(names)}" for problem, names in problems.items()]
    advice = ", or let OpenVINO run them, without gradients, with to_torch(fallback=True)" if advise else ""
    missing = "; ".join(lines)
    return f"Cannot convert to PyTorch, which has no form for {missing}. Cut or replace these nodes{advice}."
