"""The program under construction, to which `Lowering` and the translations add statements."""

from abc import ABC, abstractmethod

import openvino as ov

from graphlab.graph.graph import Graph, NodeRecord, TensorRef
from graphlab.graph.scopes import scopes, stated_scope
from graphlab.opset.traits import RESHAPES, STATE
from graphlab.pytorch.codegen.identifiers import explicit_name, identifier
from graphlab.pytorch.codegen.ir import Code, Program, Routine, Statement, UnsupportedError
from graphlab.pytorch.to_torch.parameters import Storage
from graphlab.pytorch.to_torch.symbolic_shapes import Value

REARRANGING = RESHAPES | {"Transpose"}
_VARIABLE_NAMES = {"Cos": "cos", "Sin": "sin", "Range": "positions"}


class ProgramBuilder(ABC):
    def __init__(self, graph: Graph, inline_floats: bool, open_state: bool, batch_norm: bool) -> None:
        self.graph, self.inline_floats, self.batch_norm = graph, inline_floats, batch_norm
        self.program = Program()
        self.storage = Storage(graph, self.program)
        self.values: dict[TensorRef, Value] = {}
        self.opened: dict[str, tuple[Code, ov.Output]] | None = {} if open_state else None
        self._routine = self.program.main
        self._states: dict[str, tuple[Code, Routine]] = {}
        self._assigned: list[tuple[NodeRecord, Statement]] = []

    @abstractmethod
    def body(self, model: ov.Model, name: str, results: list[int]) -> Code: ...

    def variable(self, record: NodeRecord, hint: str | None = None) -> Code:
        return self.program.new_symbol("v", hint or _VARIABLE_NAMES.get(record.type))

    def scope(self, record: NodeRecord) -> tuple[str, ...]:
        if record.type in (*STATE, "Parameter", "Result"):
            return ()
        scope = scopes(self.graph)[record.name]
        # PyTorch's fused layers do not call their submodules, so only the weight's name has the scope.
        for source, _ in record.sources if record.type == "MatMul" else ():
            is_weight = source.startswith(f"self.{scope}.") and source.endswith(".weight")
            if is_weight and len(self.graph.successors(source)) == 1:
                scope = source.removeprefix("self.").removesuffix(".weight")
        return tuple(part for part in scope.split(".") if part)

    def _statement(self, record: NodeRecord, targets: list[str], text: str) -> Statement:
        guessed = stated_scope(record.name) is None and record.type not in STATE
        movable = guessed or all(target[1] == "n" for target in targets)
        return Statement(targets, text, record.name, self.scope(record), movable, record.type in REARRANGING)

    def let(self, record: NodeRecord, text: str, kind: str = "v", hint: str | None = None) -> Code:
        symbol = self.variable(record, hint) if kind == "v" else self.program.new_symbol(kind, hint or "size")
        self._routine.statements.append(self._statement(record, [symbol], text))
        return symbol

    def state(self, record: NodeRecord) -> Code:
        variable = record.op.get_variable_id()
        if self.opened is not None:
            if self._routine is not self.program.main:
                raise UnsupportedError("inside a body")
            if variable not in self.opened:
                self.opened[variable] = self.program.new_symbol("v", "state"), record.op.output(0)
            return self.opened[variable][0]
        if variable not in self._states:
            name = identifier(explicit_name(variable) or "state", "state")
            self._states[variable] = self.program.new_symbol("s", name), self._routine
        if self._states[variable][1] is not self._routine:
            raise UnsupportedError("of a variable that another body uses too")
        return self._states[variable][0]

    def assign(self, record: NodeRecord, text: str) -> None:
        self._assigned.append((record, self._statement(record, [self.state(record)], text)))

    def _finish_state(self, top: bool) -> None:
        if self.opened is None:
            # Assignments come last, because nothing in the graph orders an Assign after its ReadValue.
            self._routine.statements += [statement for _, statement in self._assigned]
        elif top:
            new = {record.op.get_variable_id(): self.let(record, s.text) for record, s in self._assigned}
            for variable, (symbol, _) in self.opened.items():
                self._routine.inputs.append(symbol)
                self._routine.outputs.append(new.get(variable, symbol))
                self.program.input_names.append(variable)
                self.program.output_names.append(f"{variable}.next")
