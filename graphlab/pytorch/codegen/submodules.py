"""Splitting the model's routine into a submodule for each scope."""

import heapq
import re
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import takewhile

from graphlab.graph.traversal import reachable
from graphlab.pytorch.codegen.identifiers import verbatim
from graphlab.pytorch.codegen.ir import FLOAT, Program, Routine, Statement

# Deeper scopes are merged into their parent, which limits the recursion here and in PyTorch.
_MAX_DEPTH = 24
_NORMALIZATION = re.compile(r"(batch_?)?norm|^bn", re.IGNORECASE)

Segment = tuple[str | None, list[Statement]]


def split_by_scope(program: Program) -> None:
    for routine in [program.main, *program.routines.values()]:
        _normalize_scopes(routine, keep_wrappers=routine is program.main)
        _move_to_consumers(routine)
        _move_state(program, routine)
        _split(program, routine)
    for routine in [program.main, *program.routines.values()]:
        if tensors := [symbol for symbol in routine.inputs if symbol[1] == "v"]:
            for statement in routine.statements:
                statement.text = statement.text.replace(f"{FLOAT}.device", f"{tensors[0]}.device")


def _move_to_consumers(routine: Routine) -> None:
    """Move statements into the scope of their consumers.

    A converter puts what all blocks share, such as a reshaped mask, inside the first block. It puts what is
    computed from one block's weights outside every block.
    """
    producers = {target: statement for statement in routine.statements for target in statement.targets}
    consumers = defaultdict(list)
    for statement in routine.statements:
        for symbol in statement.reads:
            consumers[symbol].append(statement)
    for statement in routine.statements:
        target = statement.targets[0]
        if not (statement.rearranges or target[1] == "n") or not consumers[target] or not statement.reads:
            continue
        scopes = [statement.scope, *(consumer.scope for consumer in consumers[target])]
        if target[1] == "n" and statement.reads[0] in routine.inputs:
            scopes += [consumer.scope for consumer in consumers[statement.reads[0]]]
        common = _common(scopes)
        own = statement.scope[: len(common) + 1]
        if not any(producers[s].scope[: len(own)] == own for s in statement.reads if s in producers):
            statement.scope = common
    fixed: set[str] = set()
    for statement in routine.statements:
        if fixed.issuperset(statement.reads) and not statement.symbols("s"):
            fixed.update(statement.targets)
    for statement in reversed(routine.statements):
        scopes = [consumer.scope for target in statement.targets for consumer in consumers[target]]
        if scopes and not statement.scope and statement.targets[0] in fixed:
            statement.scope = _common(scopes)


def _states(statement: Statement) -> list[str]:
    return [*statement.symbols("s"), *(target for target in statement.targets if target[1] == "s")]


def _move_state(program: Program, routine: Routine) -> None:
    """Move each state into the innermost scope that reads and assigns it, such as a layer's attention."""
    users = defaultdict(list)
    for statement in routine.statements:
        for state in _states(statement):
            users[state].append(statement)
    for state, own in users.items():
        old = {target for statement in own for target in statement.targets}
        new = {symbol for statement in own if state in statement.targets for symbol in statement.reads}
        around = [s for s in routine.statements if old.intersection(s.reads) or new.intersection(s.targets)]
        if scope := _common([statement.scope for statement in around if not _states(statement)]):
            # The variable's own name would prevent identical blocks from sharing a class.
            program.hints[state] = "state"
            for statement in own:
                statement.scope = scope


def _normalize_scopes(routine: Routine, keep_wrappers: bool) -> None:
    """Join each index to its list, as in `layers.0`, and drop outer levels that all statements share."""
    statements = routine.statements
    scoped = [statement.scope for statement in statements if statement.scope]
    # PyTorch's outer scopes are kept, so that parameters keep their original names.
    from_torch = keep_wrappers and any(statement.node.startswith("__module.") for statement in statements)
    shared = len(_common(scoped)) if not from_torch and len(scoped) > 0.9 * len(statements) else 0
    lists = {scope[:depth] for scope in scoped for depth, part in enumerate(scope) if _is_index(part)}
    for statement in statements:
        parts: list[str] = []
        scope = statement.scope
        if scope in lists and scope and not _is_index(scope[-1]):
            scope = scope[:-1]
        for part in scope[shared : shared + _MAX_DEPTH]:
            if not _is_index(part):
                parts.append(verbatim(part, "block"))
            elif parts and not _is_index(parts[-1].rpartition(".")[2]):
                parts[-1] += f".{part}"
            else:
                parts.append(part)
        statement.scope = tuple(parts)


def _common(scopes: list[tuple[str, ...]]) -> tuple[str, ...]:
    levels = takewhile(lambda parts: len(set(parts)) == 1, zip(*scopes, strict=False))
    return tuple(parts[0] for parts in levels)


def _is_index(part: str) -> bool:
    return bool(re.fullmatch(r"0|[1-9][0-9]{0,5}", part))


def _split(program: Program, routine: Routine) -> None:
    segments = _Schedule(routine.statements).segments()
    reads = Counter(symbol for _, members in segments for symbol in {m for s in members for m in s.reads})
    reads.update(routine.outputs)
    repeats = Counter(name for name, _ in segments)
    state_uses = Counter(state for statement in routine.statements for state in _states(statement))
    routine.statements = []
    for name, members in segments:
        has_members = any(s.symbols("lb") or _has_weights(program, s) for s in members)
        states = Counter(state for statement in members for state in _states(statement))
        splits_state = any(count < state_uses[state] for state, count in states.items())
        if name is None or splits_state or (not has_members and (len(members) < 3 or repeats[name] > 1)):
            routine.statements += members
            continue
        child = Routine(name, statements=[replace(s, scope=s.scope[1:]) for s in members])
        defined = [target for statement in members for target in statement.targets]
        read = dict.fromkeys(symbol for statement in members for symbol in statement.reads)
        outside = read.keys() - defined
        child.inputs = [symbol for kind in "vn" for symbol in read if symbol in outside and symbol[1] == kind]
        child.outputs = [symbol for symbol in defined if reads[symbol] > (symbol in read)]
        _split(program, child)
        routine.statements += _call_statements(program, child)


def _has_weights(program: Program, statement: Statement) -> bool:
    return any(program.stored[symbol].view for symbol in statement.symbols("c"))


def _call_statements(program: Program, child: Routine) -> list[Statement]:
    """The statements that replace a scope in its parent."""
    layers = {symbol for statement in child.statements for symbol in statement.symbols("l")}
    plain = not any(s.symbols("bos") or _has_weights(program, s) for s in child.statements)
    working = [s for s in child.statements if not s.rearranges and s.targets[0][1] != "n"]
    layer = program.layers[layers.pop()] if len(layers) == 1 else None
    if layer and not layer.named_by_scope and plain and len(working) < 3:
        layer.named_by_scope = True
        # A convolution with a folded batch norm has the batch norm's scope.
        layer.name = child.name
        if "Conv" in layer.kind:
            layer.name = _NORMALIZATION.sub("conv", child.name.replace("normalization", "convolution"))
        return child.statements
    symbol = program.new_symbol("b")
    program.routines[symbol] = child
    return [Statement(child.outputs, f"{symbol}({', '.join(child.inputs)})")]


class _Schedule:
    """A topological order in which each scope is contiguous, or split into as few segments as possible."""

    def __init__(self, statements: list[Statement]) -> None:
        self.statements = statements
        producer = {target: index for index, s in enumerate(statements) for target in s.targets}
        self.needs = [{producer[symbol] for symbol in s.reads if symbol in producer} for s in statements]
        for index, statement in enumerate(statements):
            if statement.targets[0][1] == "s":
                self.needs[index] |= {p for p, s in enumerate(statements) if statement.targets[0] in s.text}
        self.consumers: list[list[int]] = [[] for _ in statements]
        for index, needs in enumerate(self.needs):
            for need in needs:
                self.consumers[need].append(index)
        self.groups: list[str | int] = [s.scope[0] if s.scope else i for i, s in enumerate(statements)]
        self.members: dict[str | int, list[int]] = defaultdict(list)
        for index, group in enumerate(self.groups):
            self.members[group].append(index)
        self.done: set[int] = set()
        self.waits = {group: self._awaited(group) for group in self.members}

    def _awaited(self, group: str | int) -> set[int]:
        members = self.members[group]
        return {need for index in members for need in self.needs[index]}.difference(members, self.done)

    def segments(self) -> list[Segment]:
        ready = [self.members[group][0] for group, waits in self.waits.items() if not waits]
        heapq.heapify(ready)
        segments: list[Segment] = []
        while len(self.done) < len(self.statements):
            if ready:
                group = self.groups[heapq.heappop(ready)]
                indices = self.members[group]
            else:
                group = self.groups[next(p for p in range(len(self.statements)) if p not in self.done)]
                indices = self._break_cycle(group)
            self.done.update(indices)
            self.members[group] = [index for index in self.members[group] if index not in self.done]
            scope = group if isinstance(group, str) else None
            segments.append((scope, [self.statements[index] for index in indices]))
            for index in indices:
                for waiting in {self.groups[consumer] for consumer in self.consumers[index]}:
                    if index in self.waits[waiting]:
                        self.waits[waiting].remove(index)
                        if not self.waits[waiting] and self.members[waiting]:
                            heapq.heappush(ready, self.members[waiting][0])
        return segments

    def _break_cycle(self, group: str | int) -> list[int]:
        """The whole group, if what it waits for can move into it. Otherwise the part that is ready."""
        members = self.members[group]
        between = reachable(self.waits[group], lambda index: self.needs[index].difference(self.done, members))
        if all(self.statements[index].movable and not self.statements[index].scope for index in between):
            for index in between:
                self.members[self.groups[index]] = []
            return sorted({*between, *members})
        runnable: set[int] = set()
        for index in members:
            if self.needs[index] - self.done <= runnable:
                runnable.add(index)
        return sorted(runnable)
