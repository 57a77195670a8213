"""`Tokenizer`: the tokenizer of a model folder, and what its configuration says about tokens."""

import json
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from graphlab.errors import RunError

if TYPE_CHECKING:
    import tokenizers

_FILE = "tokenizer.json"


class Tokenizer:
    """The files are parsed on first use. Without a `tokenizer.json`, that raises `RunError`."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._files = files

    def __bool__(self) -> bool:
        return _FILE in self._files

    def encode(self, text: str, limit: int | None = None) -> "tokenizers.Encoding":
        """The tokens, with the special ones. If they were cut to `limit`, `overflowing` has the rest."""
        if limit:
            self._library.enable_truncation(limit)
        else:
            self._library.no_truncation()
        try:
            return self._library.encode(text)
        except Exception as error:  # The library has no exception type of its own.
            raise RunError(f"Cannot tokenize {text[:40]!r}: {error}.") from error

    def decode(self, ids: list[int]) -> str:
        return str(self._library.decode(ids, skip_special_tokens=True))

    @property
    def vocabulary_size(self) -> int:
        """The number of tokens that a language model has logits for, at least."""
        size = int(self._library.get_vocab_size(with_added_tokens=False))
        return min([size, *_integers(self.setting("config.json", "vocab_size"))])

    @property
    def end_tokens(self) -> list[int]:
        for file in ("generation_config.json", "config.json"):
            if ids := _integers(self.setting(file, "eos_token_id")):
                return ids
        token = self.setting("tokenizer_config.json", "eos_token")
        token = token.get("content") if isinstance(token, dict) else token
        return _integers(self._library.token_to_id(token)) if isinstance(token, str) else []

    @property
    def max_length(self) -> int | None:
        """The number of positions that the model was made for."""
        limits = [self.setting("config.json", key) for key in ("max_position_embeddings", "n_positions")]
        limits.append(self.setting("tokenizer_config.json", "model_max_length"))
        # transformers writes 10**30 for no limit.
        return min((limit for limit in _integers(limits) if 0 < limit < 2**31), default=None)

    def setting(self, file: str, key: str) -> Any:
        try:
            return json.loads(self._files.get(file, b"{}")).get(key)
        except (ValueError, AttributeError, RecursionError) as error:
            raise RunError(f"Cannot run the model on text: its {file} is not a JSON object.") from error

    @cached_property
    def _library(self) -> "tokenizers.Tokenizer":
        import tokenizers

        if not self:
            raise RunError(
                f"Cannot run the model on text: it has no tokenizer. Put its {_FILE} beside the model file "
                "and load it again, or give arrays of token ids.",
                code="no_tokenizer",
            )
        try:
            tokenizer = tokenizers.Tokenizer.from_str(self._files[_FILE].decode("utf-8-sig"))
        except Exception as error:
            raise RunError(f"Cannot run the model on text: its {_FILE} cannot be read: {error}.") from error
        # The file records the padding of its last use, which transformers ignores too.
        tokenizer.no_padding()
        return tokenizer


def _integers(value: Any) -> list[int]:
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, int)]
