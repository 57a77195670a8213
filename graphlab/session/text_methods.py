"""The methods of a `Session` that run a language model on text."""

from graphlab.errors import RunError
from graphlab.runtime.compute import settings_for
from graphlab.runtime.progress import Progress, displayed
from graphlab.runtime.text.generate import generate
from graphlab.session.load import LoadMethods


class TextMethods(LoadMethods):
    def generate(
        self, prompt: str, *, max_new_tokens: int = 32, device: str = "CPU", progress: Progress | None = None
    ) -> str:
        """The greedy continuation of `prompt`, without the prompt. It stops at the model's end token.

        The model needs a `tokenizer.json` beside it. No chat template is applied.

        >>> gl.load("smollm/").generate("The capital of France is", max_new_tokens=2)  # doctest: +SKIP
        ' Paris.'
        """
        self._history.require_valid(RunError, "generate")
        with displayed(progress) as report:
            return generate(self._runtime, prompt, max_new_tokens, settings_for(device), report)
