"""The worker's bindings. A request to run one has its key and the shapes of its inputs.

Just after an inference the processor's caches are cold, and each step in Python is slow. So neither process
decodes a request or a reply that it has seen before: it looks up the bytes.
"""

from collections.abc import Callable

from graphlab.runtime.caches import remember
from graphlab.runtime.worker import ipc
from graphlab.runtime.worker.binding import Binding, Shapes
from graphlab.runtime.worker.dynamic_binding import DynamicBinding

_FAILED = ipc.encode(None)
"""The reply after any error. The kernel then asks for `infer`, which gives the reason."""


class Bindings:
    def __init__(self) -> None:
        self._bindings: dict[int, Binding | DynamicBinding] = {}
        self.known: dict[bytes, Callable[[], bytes]] = {}
        """For the bytes of a request, the function that runs it."""

    def add(self, key: int, binding: Binding | DynamicBinding) -> None:
        self._bindings[key] = binding

    def drop(self, key: int) -> None:
        if self._bindings.pop(key, None):
            self.known.clear()

    def answer(self, start: bytes, key: int = 0, shapes: Shapes = ()) -> bytes:
        """The reply to a request that starts with these bytes. If it is `known`, they are enough."""
        try:
            if not (infer := self.known.get(start)):
                infer = self._bindings[key].for_shapes(shapes)
                if ipc.is_whole(start):
                    remember(self.known, start, infer)
            return infer()
        except Exception:
            return _FAILED
