"""From one long routine to a routine for each scope, which takes and returns what crosses its boundary."""

import heapq
import re
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import takewhile

from graphlab.pytorch.codegen.identifiers import verbatim
from graphlab.pytorch.codegen.ir import FLOAT, Program, Routine, Statement

# Scopes deeper than this are not told apart, which bounds the recursion here and in PyTorch.
_DEEPEST = 24
_NORMALIZATION = re.compile(r"(batch_?)?norm|^bn", re.IGNORECASE)

Piece = tuple[str | None, list[Statement]]


def nest(program: Program) -> None:
    for routine in [program.main, *program.routines.values()]:
        _settle_scopes(routine, keep_wrappers=routine is program.main)
        _move_to_consumers(routine)
        _move_state(program, routine)
        _divide(program, routine)
    for routine in [program.main, *program.routines.values()]:
        if tensors := [mark for mark in routine.inputs if mark[1] == "v"]:
            for statement in routine.statements:
                statement.text = statement.text.replace(f"{FLOAT}.device", f"{tensors[0]}.device")


def _move_to_consumers(routine: Routine) -> None:
    """Moves statements to where they are needed.

    A converter leaves what all blocks share, such as a reshaped mask, inside the first of them; and what
    it computes from one block's weights, outside all.
    """
    producers = {target: statement for statement in routine.statements for target in statement.targets}
    consumers = defaultdict(list)
    for statement in routine.statements:
        for mark in statement.reads:
            consumers[mark].append(statement)
    for statement in routine.statements:
        target = statement.targets[0]
        if not (statement.rearranges or target[1] == "n") or not consumers[target] or not statement.reads:
            continue
        scopes = [statement.scope, *(consumer.scope for consumer in consumers[target])]
        if target[1] == "n" and statement.reads[0] in routine.inputs:
            scopes += [consumer.scope for consumer in consumers[statement.reads[0]]]
        common = _common(scopes)
        own = statement.scope[: len(common) + 1]
        if not any(producers[mark].scope[: len(own)] == own for mark in statement.reads if mark in producers):
            statement.scope = common
    fixed: set[str] = set()
    for statement in routine.statements:
        if fixed.issuperset(statement.reads) and not statement.marks("s"):
            fixed.update(statement.targets)
    for statement in reversed(routine.statements):
        scopes = [consumer.scope for target in statement.targets for consumer in consumers[target]]
        if scopes and not statement.scope and statement.targets[0] in fixed:
            statement.scope = _common(scopes)


def _states(statement: Statement) -> list[str]:
    return [*statement.marks("s"), *(target for target in statement.targets if target[1] == "s")]


def _move_state(program: Program, routine: Routine) -> None:
    """Each state goes into the innermost scope that both uses and renews it, such as a layer's attention."""
    users = defaultdict(list)
    for statement in routine.statements:
        for state in _states(statement):
            users[state].append(statement)
    for state, own in users.items():
        old = {target for statement in own for target in statement.targets}
        new = {mark for statement in own if state in statement.targets for mark in statement.reads}
        around = [
            s for s in routine.statements if not old.isdisjoint(s.reads) or not new.isdisjoint(s.targets)
        ]
        if scope := _common([statement.scope for statement in around if not _states(statement)]):
            # Its own name would keep like blocks from sharing a class.
            program.hints[state] = "state"
            for statement in own:
                statement.scope = scope


def _settle_scopes(routine: Routine, keep_wrappers: bool) -> None:
    """Joins each index to its list, as in `layers.0`, and drops levels that say nothing."""
    statements = routine.statements
    scoped = [statement.scope for statement in statements if statement.scope]
    # PyTorch's outer scopes are kept, so that parameters have the names that they had there.
    from_torch = keep_wrappers and any(statement.node.startswith("__module.") for statement in statements)
    shared = len(_common(scoped)) if not from_torch and len(scoped) > 0.9 * len(statements) else 0
    lists = {scope[:depth] for scope in scoped for depth, part in enumerate(scope) if _is_index(part)}
    for statement in statements:
        parts: list[str] = []
        scope = statement.scope
        if scope in lists and scope and not _is_index(scope[-1]):
            scope = scope[:-1]
        for part in scope[shared : shared + _DEEPEST]:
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


def _divide(program: Program, routine: Routine) -> None:
    pieces = _Schedule(routine.statements).pieces()
    reading = Counter(mark for _, members in pieces for mark in {m for s in members for m in s.reads})
    reading.update(routine.outputs)
    repeats = Counter(name for name, _ in pieces)
    touching = Counter(state for statement in routine.statements for state in _states(statement))
    routine.statements = []
    for name, members in pieces:
        holding = any(statement.marks("lb") or _has_weights(program, statement) for statement in members)
        states = Counter(state for statement in members for state in _states(statement))
        splits_state = any(count < touching[state] for state, count in states.items())
        if name is None or splits_state or (not holding and (len(members) < 3 or repeats[name] > 1)):
            routine.statements += members
            continue
        child = Routine(name, statements=[replace(s, scope=s.scope[1:]) for s in members])
        made = [target for statement in members for target in statement.targets]
        read = dict.fromkeys(mark for statement in members for mark in statement.reads)
        outside = read.keys() - made
        child.inputs = [mark for kind in "vn" for mark in read if mark in outside and mark[1] == kind]
        child.outputs = [mark for mark in made if reading[mark] > (mark in read)]
        _divide(program, child)
        routine.statements += _called(program, child)


def _has_weights(program: Program, statement: Statement) -> bool:
    return any(program.stored[mark].view for mark in statement.marks("c"))


def _called(program: Program, child: Routine) -> list[Statement]:
    """The statements that stand for a scope in its parent."""
    layers = {mark for statement in child.statements for mark in statement.marks("l")}
    plain = not any(s.marks("bos") or _has_weights(program, s) for s in child.statements)
    working = [s for s in child.statements if not s.rearranges and s.targets[0][1] != "n"]
    layer = program.layers[layers.pop()] if len(layers) == 1 else None
    if layer and not layer.named_by_scope and plain and len(working) < 3:
        layer.named_by_scope = True
        # A convolution that swallowed a batch normalization is found under the latter's name.
        layer.name = (
            _NORMALIZATION.sub("conv", child.name.replace("normalization", "convolution"))
            if "Conv" in layer.kind
            else child.name
        )
        return child.statements
    mark = program.mark("b")
    program.routines[mark] = child
    return [Statement(child.outputs, f"{mark}({', '.join(child.inputs)})")]


class _Schedule:
    """An order in which each scope runs in one piece, or in as few as the flow of data allows."""

    def __init__(self, statements: list[Statement]) -> None:
        self.statements = statements
        producer = {target: place for place, s in enumerate(statements) for target in s.targets}
        self.needs = [
            {producer[mark] for mark in statement.reads if mark in producer} for statement in statements
        ]
        for place, statement in enumerate(statements):
            if statement.targets[0][1] == "s":
                self.needs[place] |= {p for p, s in enumerate(statements) if statement.targets[0] in s.text}
        self.consumers: list[list[int]] = [[] for _ in statements]
        for place, needs in enumerate(self.needs):
            for need in needs:
                self.consumers[need].append(place)
        self.groups: list[str | int] = [
            s.scope[0] if s.scope else place for place, s in enumerate(statements)
        ]
        self.members: dict[str | int, list[int]] = defaultdict(list)
        for place, group in enumerate(self.groups):
            self.members[group].append(place)
        self.done: set[int] = set()
        self.waits = {group: self._awaited(group) for group in self.members}

    def _awaited(self, group: str | int) -> set[int]:
        members = self.members[group]
        return {need for place in members for need in self.needs[place]}.difference(members, self.done)

    def pieces(self) -> list[Piece]:
        ready = [self.members[group][0] for group, waits in self.waits.items() if not waits]
        heapq.heapify(ready)
        pieces: list[Piece] = []
        while len(self.done) < len(self.statements):
            if ready:
                group = self.groups[heapq.heappop(ready)]
                places = self.members[group]
            else:
                group = self.groups[next(p for p in range(len(self.statements)) if p not in self.done)]
                places = self._break_cycle(group)
            self.done.update(places)
            self.members[group] = [place for place in self.members[group] if place not in self.done]
            pieces.append((group if isinstance(group, str) else None, [self.statements[p] for p in places]))
            for place in places:
                for waiting in {self.groups[consumer] for consumer in self.consumers[place]}:
                    if place in self.waits[waiting]:
                        self.waits[waiting].remove(place)
                        if not self.waits[waiting] and self.members[waiting]:
                            heapq.heappush(ready, self.members[waiting][0])
        return pieces

    def _break_cycle(self, group: str | int) -> list[int]:
        """All of the group, if it can adopt what it waits for; or else the part of it that can run now."""
        between, stack = set(self.waits[group]), list(self.waits[group])
        while stack:
            fresh = self.needs[stack.pop()].difference(self.done, between, self.members[group])
            between |= fresh
            stack += fresh
        if all(self.statements[place].movable and not self.statements[place].scope for place in between):
            for place in between:
                self.members[self.groups[place]] = []
            return sorted(between.union(self.members[group]))
        runnable: set[int] = set()
        for place in self.members[group]:
            if self.needs[place] - self.done <= runnable:
                runnable.add(place)
        return sorted(runnable)
