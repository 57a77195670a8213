"""Lowering: the single pass over a graph that translates each node into a statement."""

import math
from collections import defaultdict
from dataclasses import replace

import openvino as ov

from graphlab.errors import ExportError, Suggestion
from graphlab.graph.constants import read_value
from graphlab.graph.graph import Graph, NodeRecord
from graphlab.graph.names import input_name, output_name
from graphlab.opset.dtypes import shape_of, type_name
from graphlab.opset.traits import STATE
from graphlab.pytorch.codegen.identifiers import explicit_name, identifier, verbatim
from graphlab.pytorch.codegen.ir import FLOAT, Code, Program, Routine, Size, UnsupportedError
from graphlab.pytorch.dtypes import DTYPES, IO_DTYPES, is_float
from graphlab.pytorch.to_torch import symbolic_shapes as symbolic
from graphlab.pytorch.to_torch.op_context import Op
from graphlab.pytorch.to_torch.operators.table import write
from graphlab.pytorch.to_torch.parameter_views import View, identity_port, view_of
from graphlab.pytorch.to_torch.program_builder import REARRANGING, ProgramBuilder
from graphlab.pytorch.to_torch.symbolic_shapes import Item, Value, size
from graphlab.text import join_names

# Larger constants are never arguments such as axes, so their values are not read.
_MAX_ARGUMENT_SIZE = 4096
_INHERITS_NAME = REARRANGING | {"Broadcast", "Convert", "Slice", "StridedSlice"}


class Lowering(ProgramBuilder):
    """Translates a graph into a `Program`.

    `inline_floats` writes scalar floats as literals instead of buffers. `open_state` turns each state into an
    extra input and output. `fallback` lets OpenVINO run the operators that have no translation.
    `batch_norm` writes batch norms as layers that update their statistics.
    """

    def __init__(
        self,
        graph: Graph,
        *,
        inline_floats: bool = False,
        open_state: bool = False,
        fallback: bool = False,
        batch_norm: bool = False,
    ) -> None:
        super().__init__(graph, inline_floats, open_state, batch_norm)
        self.fallback = fallback
        self._sizes: dict[tuple[str, int], Size] = {}
        self._input_axes = symbolic.input_axes(graph)
        self._problems: dict[str, list[str]] = defaultdict(list)

    def run(self) -> Program:
        """Raises `ExportError`, which lists all nodes that have no translation."""
        graph, program = self.graph, self.program
        program.input_names = [input_name(graph, name) for name in graph.parameters]
        program.output_names = [output_name(graph, name) for name in graph.results]
        self._fill(graph.model, list(range(len(graph.results))))
        if self._problems:
            raise self._unsupported_error()
        return program

    def _unsupported_error(self) -> ExportError:
        missing = "; ".join(f"{problem} at {join_names(names)}" for problem, names in self._problems.items())
        advice = "Or let OpenVINO run them, without gradients, with to_torch(fallback=True)."
        # Only exports inline floats, and an exported file cannot fall back on OpenVINO.
        can_fall_back = not (self.fallback or self.inline_floats)
        return ExportError(
            f"Cannot convert to PyTorch, which has no translation for {missing}. Cut or replace these nodes.",
            nodes=[name for names in self._problems.values() for name in names],
            suggestions=[Suggestion.of("fallback", advice)] if can_fall_back else [],
        )

    def body(self, model: ov.Model, name: str, results: list[int]) -> Code:
        outer = self._routine, self._assigned
        symbol = self.program.new_symbol("b")
        self._routine = self.program.routines[symbol] = Routine(name, tupled=True)
        self._assigned = []
        self._fill(model, results)
        self._routine, self._assigned = outer
        return symbol

    def _fill(self, model: ov.Model, results: list[int]) -> None:
        routine, records, top = self._routine, self.graph.records, self._routine is self.program.main
        for parameter in model.get_parameters():
            record = records[parameter.get_friendly_name()]
            name = input_name(self.graph, record.name) if top else explicit_name(record.name)
            code = self.program.new_symbol("v", name and verbatim(name))
            routine.inputs.append(code)
            element = type_name(parameter.get_element_type())
            if top and element == "dynamic":
                raise ExportError(
                    f"Cannot convert to PyTorch: the input {name!r} has no known type. If the model is a "
                    "script module, open it with an example_input that has a tensor for each argument.",
                    nodes=[record.name],
                )
            if element not in DTYPES and element != "dynamic":
                self._problems[f"an input of type {element}"].append(record.name)
            elif top and element in IO_DTYPES:
                dtype = f"{FLOAT}.dtype" if is_float(element) else DTYPES[element]
                code = self.let(record, f"{code}.to({dtype})")
            self.values[record.name, 0] = Value(code)
        for op in model.get_ordered_ops():
            found = records.get(op.get_friendly_name())
            if found and found.type != "Result" and (found.name, 0) not in self.values:
                self._lower(found)
        for result in (model.get_results()[index] for index in results):
            record, element = records[result.get_friendly_name()], type_name(result.get_element_type())
            value = self.values[record.sources[0]]
            text = str(self.storage.tensor(value, result.input_value(0)))
            if top and element in IO_DTYPES:
                text += f".to({IO_DTYPES[element]})"
            elif top and value.code is None:
                # Otherwise a caller who changes the result in place would change the module.
                text += ".clone()"
            routine.outputs.append(text if text == value.code else self.let(record, text))
        self._finish_state(top)
        self._remove_dead_code(routine)

    def _remove_dead_code(self, routine: Routine) -> None:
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
        values = self._without_statement(record) or self._translate(record)
        self.values.update(((record.name, index), value) for index, value in enumerate(values))

    def _without_statement(self, record: NodeRecord) -> list[Value] | None:
        if record.type == "Constant":
            if type_name(record.op.get_output_element_type(0)) not in DTYPES:
                return None
            shape = tuple(record.op.get_output_shape(0))
            fixed = record.name not in self.storage.weights and math.prod(shape) <= _MAX_ARGUMENT_SIZE
            array = read_value(record.op) if fixed else None
            value = Value() if array is None else symbolic.from_array(array)
            return [replace(value, view=View(record.name, shape))]
        inputs = [self.values[ref] for ref in record.sources]
        if (port := identity_port(self.graph, record)) is not None and inputs[port].known is None:
            return [inputs[port]]
        if record.type == "ShapeOf":
            return self._shape_of(record, inputs[0])
        outputs = symbolic.propagate(
            record.op, record.type, inputs, lambda text: size(self.let(record, text, "n"), text.nonnegative)
        )
        if any(value.view for value in inputs) and (view := view_of(self.graph, (record.name, 0))):
            return [replace(outputs[0] if outputs else Value(), view=view)]
        return outputs

    def _shape_of(self, record: NodeRecord, value: Value) -> list[Value] | None:
        shape = shape_of(record.op.get_input_partial_shape(0))
        if shape is None:
            return None
        items: list[Item] = []
        for axis, length in enumerate(shape):
            # Read the batch size at run time even if it is static, so that other batch sizes can work.
            is_batch = axis == 0 and len(shape) > 1 and not self.graph.records[record.sources[0][0]].constant
            if length is not None and not (is_batch and value.code):
                items.append(length)
                continue
            if same := self._input_axes.get((record.name, axis)):
                key = (self.storage.tensor(self.values[same[0], 0], record.op.input_value(0)), same[1])
            else:
                key = (self.storage.tensor(value, record.op.input_value(0)), axis)
            if key not in self._sizes:
                image = {2: "height", 3: "width"} if shape[2:] == (None, None) else {}
                hint = {0: "batch", **image}.get(key[1], "length")
                self._sizes[key] = size(self.let(record, f"{key[0]}.shape[{key[1]}]", "n", hint), True)
            items.append(self._sizes[key])
        return [symbolic.from_items(items, record.op.output(0))]

    def _translate(self, record: NodeRecord) -> list[Value]:
        op = Op(self, record)
        try:
            for element in map(op.output_element, range(op.output_count)):
                if element not in DTYPES and element != "dynamic":
                    raise UnsupportedError(f"of type {element}")
            written = write(op)
        except UnsupportedError as error:
            return self._unsupported(op, str(error))
        if isinstance(written, Value):
            values = [written]
        elif isinstance(written, list):
            values = [self._result(op, text) for text in written]
        elif op.output_count == 1:
            values = [self._result(op, written)]
        else:
            values = self._unpacked(record, written)
        if record.type == "Broadcast":
            values[0] = replace(values[0], uniform=op.inputs[0].uniform)
        if ratios := symbolic.ratios_of(record.op, record.type, op.inputs):
            values[0] = replace(values[0], ratios=ratios)
        self.values.update(((fused.name, 0), values[0]) for fused in op.fused)
        return values

    def _result(self, op: Op, text: str) -> Value:
        for value in op.inputs:
            if text == value.code:
                return value
        first = op.inputs[0].code if op.inputs else None
        alone = sum(value.code is not None for value in op.inputs) == 1
        inherits = op.type in _INHERITS_NAME or (alone and op.type == "Multiply")
        hint = self.program.hints.get(first) if first and inherits else None
        return Value(self.let(op.record, text, hint=hint))

    def _unpacked(self, record: NodeRecord, text: str, problem: str | None = None) -> list[Value]:
        targets = [self.variable(record) for _ in range(record.op.get_output_size())]
        self._routine.statements.append(replace(self._statement(record, [*targets], text), problem=problem))
        return [Value(target) for target in targets]

    def _unsupported(self, op: Op, aspect: str) -> list[Value]:
        elements = [*map(op.element, range(op.count)), *map(op.output_element, range(op.output_count))]
        ports = [port for port in range(op.count) if op.known(port) is None]
        usable = all(element in DTYPES for element in elements) and op.type not in STATE
        if self.fallback and usable:
            symbol = self.program.new_symbol("o", identifier(op.type))
            self.program.fallbacks[symbol] = op.record.name, ports
            return self._unpacked(op.record, f"{symbol}({', '.join(op[port] for port in ports)})")
        version = f" ({op.node.get_type_info().version_id})" if not aspect else f" {aspect}"
        # The statement uses its inputs, so that unsupported producers stay live and are reported too.
        reads = ", ".join(value.code for value in op.inputs if value.code)
        return self._unpacked(op.record, reads, op.type + version)
