"""The greedy continuation of a prompt."""

from numbers import Integral

import numpy as np

from graphlab.errors import RunError, warn
from graphlab.graph.names import output_name
from graphlab.opset.dtypes import shape_of
from graphlab.runtime.compute import job_for, output_refs
from graphlab.runtime.inputs.validate import complete_feed, ports
from graphlab.runtime.model import RunnableModel
from graphlab.runtime.progress import Progress
from graphlab.runtime.text.token_inputs import TokenInputs
from graphlab.runtime.worker.generation import Generation
from graphlab.runtime.worker.job import Settings
from graphlab.text import join_names, plural

_ROUND = 32


def generate(model: RunnableModel, prompt: str, most: int, settings: Settings, progress: Progress) -> str:
    if not isinstance(prompt, str):
        raise RunError(f"The prompt must be a string, and is a {type(prompt).__name__}.")
    if not isinstance(most, Integral) or most < 0:
        raise RunError(f"max_new_tokens must be an integer of at least 0, and is {most!r}.")
    graph, tokenizer = model.graph, model.tokenizer
    given = tokenizer.encode(prompt).ids
    inputs, logits = TokenInputs.of(graph), _logits(model)
    if inputs.others:
        raise RunError(f"Cannot generate: the model also needs {join_names(p.name for p in inputs.others)}.")
    if not given:
        raise RunError("Cannot generate: the prompt has no tokens.")
    shortest, longest = inputs.lengths
    limit = min(filter(None, (longest, tokenizer.max_length)), default=len(given) + most)
    if len(given) > limit:
        raise RunError(
            f"Cannot generate: the prompt has {len(given):,} tokens, and the model takes {limit:,}."
        )
    stateful = bool(graph.model.get_variables())
    if stateful and shortest > 1:
        raise RunError(f"Cannot generate: the model has a state, and takes no fewer than {shortest} tokens.")

    first = np.zeros((max(1, (inputs.ids.bounds or [(1, 1)])[0][0]), max(1, shortest)), inputs.ids.dtype)
    job = job_for(graph, complete_feed(model, {inputs.ids.parameter: first}, ports(graph)), settings)
    ids, mask, positions = (port and graph.parameters.index(port.parameter) for port in inputs[:3])
    end, wanted = tokenizer.end_tokens, min(most, limit + 1 - len(given))
    new: list[int] = []
    # Each round starts from an empty state, so nothing is lost if the worker runs another model in between.
    # A round is at least as long as its prompt, which bounds the cost of reading the prompt again.
    while len(new) < wanted:
        progress(len(new) / wanted, f"Generating token {len(new) + 1:,} of {wanted:,}")
        count = min(wanted - len(new), max(_ROUND, len(given) + len(new)))
        plan = Generation(given + new, count, end, ids, mask, positions, logits, shortest, stateful)
        new += model.remote().generate(job, plan)
        if new[-1] in end:
            return tokenizer.decode(new[:-1])
    if wanted < most:
        warn(f"Generation stopped after {plural(wanted, 'new token')}: the model takes {limit:,} tokens.")
    return tokenizer.decode(new)


def predicts_next_token(model: RunnableModel) -> bool:
    """False for an encoder or a classifier, whose outputs have no perplexity."""
    try:
        _logits(model)
    except RunError:
        return False
    return True


def _logits(model: RunnableModel) -> int:
    """The position of the output that scores the next token."""
    graph, size = model.graph, model.tokenizer.vocabulary_size
    if "ForMaskedLM" in str(model.tokenizer.setting("config.json", "architectures")):
        raise RunError(
            "Cannot generate: this is a masked language model, which does not predict the next token."
        )
    named = [output_name(graph, result) == "logits" for result in graph.results]
    for number, ref in sorted(enumerate(output_refs(graph)), key=lambda each: not named[each[0]]):
        shape = shape_of(graph.output(ref).get_partial_shape()) or ()
        if len(shape) in (2, 3) and (named[number] if shape[-1] is None else shape[-1] >= size):
            return number
    raise RunError(f"Cannot generate: no output has logits for the tokenizer's {size:,} tokens.")
