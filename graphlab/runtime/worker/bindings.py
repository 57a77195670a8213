"""The worker's bindings. A request to run one has its key and the shapes of its inputs.

Just after an inference the processor's caches are cold, and each step in Python is slow. So neither process
decodes a request or a reply that it has seen before: it looks up the bytes.
"""

from collections.abc import Callable
from typing import Any

from graphlab.runtime.caches import remember
from graphlab.runtime.worker import ipc
from graphlab.runtime.worker.binding import Binding, Shapes
from graphlab.runtime.worker.dynamic_binding import DynamicBinding

_FAILED = ipc.encode(None)
"""The reply after any error. The kernel then asks for `infer`, which gives the reason."""


class Bindings:
    def __init__(self) -> None:
        self._bindings: dict[int, Binding | DynamicBinding] = {}
        self._known: dict[bytes, Callable[[], bytes]] = {}
        """For the bytes of a request, the function that runs it."""

    def add(self, key: int, binding: Binding | DynamicBinding) -> None:
        self._bindings[key] = binding

    def drop(self, key: int) -> None:
        if self._bindings.pop(key, None):
            self._known.clear()

    def serve(self, requests: Any, replies: Any) -> Any:
        """Answers the requests to run a binding, and returns the first other one."""
        while True:
            start = requests.read(ipc.FIRST_READ)
            if not (infer := self._known.get(start)):
                request = ipc.receive(requests, start)
                if not isinstance(request[0], int):
                    return request
            try:
                reply = infer() if infer else self._function(start, *request)()
            except Exception:
                reply = _FAILED
            replies.write(reply)

    def _function(self, start: bytes, key: int, shapes: Shapes) -> Callable[[], bytes]:
        infer = self._bindings[key].for_shapes(shapes)
        return remember(self._known, start, infer) if ipc.is_whole(start) else infer
