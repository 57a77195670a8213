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

_Function = tuple[Callable[[], bytes], bool]
"""What runs a request and returns its reply, and whether to poll for the next request."""


class Bindings:
    def __init__(self) -> None:
        self._bindings: dict[int, tuple[Binding | DynamicBinding, bool]] = {}
        self._known: dict[bytes, _Function] = {}
        """By the bytes of the request."""

    def add(self, key: int, binding: Binding | DynamicBinding, *, polls: bool) -> None:
        self._bindings[key] = binding, polls

    def drop(self, key: int) -> None:
        if self._bindings.pop(key, None):
            self._known.clear()

    def serve(self, requests: Any, replies: Any) -> Any:
        """Answers the requests to run a binding, and returns the first other one."""
        poll = ipc.poller(requests)
        while True:
            start = requests.read(ipc.FIRST_READ)
            if not (known := self._known.get(start)):
                request = ipc.receive(requests, start)
                if not isinstance(request[0], int):
                    return request
            try:
                infer, polls = known or self._function(start, *request)
                reply = infer()
            except Exception:
                reply, polls = _FAILED, False
            replies.write(reply)
            if polls and poll:
                poll()

    def _function(self, start: bytes, key: int, shapes: Shapes) -> _Function:
        binding, polls = self._bindings[key]
        function = binding.for_shapes(shapes), polls
        return remember(self._known, start, function) if ipc.is_whole(start) else function
