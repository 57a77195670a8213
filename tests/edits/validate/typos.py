"""The typo sweep: bad values for every attribute, constant and shape, and random rewires.

    python -m tests.edits.validate.typos [--share 0.1] [--seed 0] [--only REGEX]
        [real] [alone] [onnx] [schemas]

| Part | What gets the typos |
|---|---|
| real | one node of each type, in place in the shared models, and random rewires of those |
| alone | the same nodes as models of their own, where no later node rejects the edit first |
| onnx | the nodes of ONNX's test suite, which has about twice as many types |
| schemas | every version of every operator, added on tensors and numbers that it does not expect |

Each edit must be rejected with a plain `EditError` and no change, or be followed by a run that gives numbers
or a plain `RunError`. One that makes a large tensor which still fits in memory is not run.
The edits are made in a forked process, so that a crash, a hang or excessive memory use
is reported as a fault of that edit, and the sweep continues.
"""

import argparse
import faulthandler
import multiprocessing
import os
import random
import re
import time
import warnings
from collections import Counter
from contextlib import suppress

os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"

import psutil

import graphlab as gl
from graphlab.runtime.memory import amount
from tests.edits.validate import typo_cases

TIMEOUT_SECONDS = 6
MAX_MEMORY = 2 << 30
_NOT_PLAIN = re.compile(r"\.[ch]pp\b|Exception from|Check '|std::|_M_range|\n")


def _shapes(op):
    return [str(output.get_partial_shape()) for output in op.outputs()]


def _state(session):
    graph = session._graph
    return len(session.history), {
        name: (record.op.get_instance_id(), list(record.sources), _shapes(record.op))
        for name, record in graph.records.items()
    }


def _try(session, case, before, report):
    """The outcome: one word for a success, or a sentence that describes the fault."""
    dirty = session._graph.watch()
    try:
        made = getattr(session, case.verb)(*case.args, **case.kwargs)
    except (gl.EditError, gl.NotFoundError) as error:
        if _NOT_PLAIN.search(str(error)):
            return f"the error is not readable: {error}"
        return "rejected" if _state(session) == before else "the rejected edit changed the model"
    outcome = "large" if _is_large(session, dirty) else _use(session, case, made, dirty, report)
    report("undo")
    while len(session.history) > before[0]:
        session.undo()
    return outcome if _state(session) == before else "undo left a change"


def _is_large(session, dirty):
    """Whether the edit asks for a tensor that fits in memory, and would only take long to compute."""
    graph = session._graph
    refs = [ref for name in dirty & graph.records.keys() for ref in graph.outputs(name)]
    largest = max((amount(graph, [ref]).bytes for ref in refs), default=0)
    slow = (
        1 << 20
        if any(graph.records[name].constant and graph.records[name].sources for name, _ in refs)
        else 1 << 26
    )
    return slow < largest < psutil.virtual_memory().total


def _use(session, case, made, dirty, report):
    report("reading of constants")
    for name in sorted(dirty & session._graph.records.keys()):
        record = session._graph.records[name]
        for tensor in session[f"{name}:0"].outputs if record.constant and record.type != "Constant" else ():
            _ = tensor.value
    report("run")
    try:
        session.run(tensors=made if case.verb == "add" else None)
    except gl.RunError as error:
        bad = "crashed" in str(error) or _NOT_PLAIN.search(str(error))
        return f"the run failed badly: {error}" if bad else "unrunnable"
    return "ran"


def _work(jobs, pipe):
    faulthandler.disable()
    warnings.simplefilter("ignore", gl.GraphlabWarning)
    current = before = None
    for session, case in jobs:
        if session is not current:
            current, before = session, _state(session)
        try:
            outcome = _try(session, case, before, lambda stage: pipe.send(("stage", stage)))
        except Exception as error:
            outcome = f"it raised {error!r:.300}"
        pipe.send(("outcome", outcome))
        if is_fault(outcome) and _state(session) != before:
            return


def _process_tree(pid):
    with suppress(psutil.Error):
        return [psutil.Process(pid), *psutil.Process(pid).children()]
    return []


def _usage(pid):
    """The bytes and CPU seconds of a process and its worker. On a busy machine the clock would mislead."""
    with suppress(psutil.Error):
        processes = _process_tree(pid)
        return sum(each.memory_info().rss for each in processes), sum(
            sum(each.cpu_times()) for each in processes
        )
    return 0, 0


def _watch(child, pipe):
    """Each outcome that the child reports, and then the cause if it crashed or had to be stopped."""
    stage, start, allowed = "edit", None, psutil.Process().memory_info().rss + MAX_MEMORY
    while True:
        if pipe.poll(0.2):
            try:
                kind, text = pipe.recv()
            except EOFError:
                child.join()
                if child.exitcode:
                    yield f"the kernel died in the {stage}, with status {child.exitcode}"
                return
            stage, start = text if kind == "stage" else "edit", None
            if kind == "outcome":
                yield text
            continue
        memory, seconds = _usage(child.pid)
        start = start or (seconds, time.monotonic())
        if memory > allowed:
            yield f"the {stage} took too much memory"
            return
        if seconds - start[0] > TIMEOUT_SECONDS or time.monotonic() - start[1] > 20 * TIMEOUT_SECONDS:
            yield f"the {stage} hung"
            return


def sweep(jobs):
    """(case, outcome) for each (session, case), with each case undone before the next."""
    context, done = multiprocessing.get_context("fork"), 0
    while done < len(jobs):
        receive, send = context.Pipe(duplex=False)
        child = context.Process(target=_work, args=(jobs[done:], send))
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            child.start()
        send.close()
        try:
            for outcome in _watch(child, receive):
                yield jobs[done][1], outcome
                done += 1
        finally:
            for process in _process_tree(child.pid) if child.is_alive() else ():
                with suppress(psutil.Error):
                    process.kill()
            child.join()
            receive.close()


def jobs_of(part, seed, share, only=""):
    rng = random.Random(seed)
    return [
        (session, case)
        for session, cases in typo_cases.PARTS[part](rng)
        for case in cases
        if rng.random() < share and (not only or re.search(only, str(case)))
    ]


def is_fault(outcome):
    return outcome not in ("rejected", "ran", "unrunnable", "large")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=list(typo_cases.PARTS))
    parser.add_argument("--share", type=float, default=1.0, help="the share of the cases to try")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help="a regular expression that a case's text must match")
    options, faults = parser.parse_args(), 0
    for part in options.parts:
        counts = Counter()
        for case, outcome in sweep(jobs_of(part, options.seed, options.share, options.only)):
            counts["faults" if is_fault(outcome) else outcome] += 1
            if is_fault(outcome):
                print(f"{case} -> {outcome}", flush=True)
        print(f"{part}: {counts.total()} edits, {dict(counts)}", flush=True)
        faults += counts["faults"]
    raise SystemExit(bool(faults))


if __name__ == "__main__":
    main()
