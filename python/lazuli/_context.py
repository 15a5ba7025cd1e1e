"""The context that arrays live in. It opens with the first of them."""

import atexit
import os
import sys
import threading
from typing import Any, NamedTuple

from . import _core

COUNTERS = """kernel_launches source_builds binary_loads plans_made device_allocations buffer_copies
device_bytes peak_device_bytes device_buffers pooled_bytes pooled_buffers interpreted_launches"""


class Device:
    """Where arrays are. A process has one at a time, which `configure` chooses."""

    @property
    def name(self) -> str:
        return _core.device()[0]

    @property
    def is_gpu(self) -> bool:
        return _core.device()[1]

    def __repr__(self) -> str:
        return f"<lazuli device: {self.name}>"

    def __reduce__(self) -> str:
        return "DEVICE"


DEVICE = Device()


def check_device(device: object) -> None:
    if device not in (None, DEVICE, "cpu"):
        raise ValueError(f"{device!r} is not Lazuli's device; choose that with lazuli.configure")


class Context(NamedTuple):
    token: int
    definitions: list[str]  # that it has been given


_lock = threading.RLock()
_options: dict[str, Any] = {}
_current: Context | None = None
# Arrays move to a new context when they are next used, so none is closed before the end.
_opened: dict[frozenset[Any], Context] = {}
_definitions: list[str] = []


histories: list[None] = []  # an item for each that is being kept, on any thread


def check_no_history(action: str) -> None:
    if histories:
        raise RuntimeError(
            f"{action} moves arrays to another context, where no derivative could follow them; "
            "do it outside grad and keep_history"
        )


def current_options() -> dict[str, Any]:
    return dict(_options)


def switch(options: dict[str, Any]) -> Context:
    """Makes the context with these options the current one."""
    global _options, _current
    with _lock:
        key = frozenset(options.items())
        if key not in _opened:
            _opened[key] = Context(_core.open(**options), [])
        context = _opened[key]
        for code in _definitions[len(context.definitions) :]:
            _core.define(context.token, code)
            context.definitions.append(code)
        watchers = (
            options.get(n) or os.getenv(f"LAZULI_{n.upper()}") for n in ("profile", "record")
        )
        _core.use(context.token, any(watchers))
        _options, _current = options, context
        return context


def open_default() -> Context:
    with _lock:
        return _current or switch({})


def add_definition(code: str) -> int:
    """Gives OpenCL C to this context and to later ones, and returns this one's token."""
    with _lock:
        context = open_default()
        _core.define(context.token, code)
        _definitions.append(code)
        context.definitions.append(code)
        return context.token


def configure(
    *,
    device: str | None = None,
    fast_math: bool = False,
    cache_dir: str | os.PathLike[str] | None = None,
    bundles: str | os.PathLike[str] | None = None,
    record: str | os.PathLike[str] | None = None,
    memory_limit: int = 0,
) -> None:
    """Chooses the device and the options of `lz_open`. Existing arrays move over as they are used.

    `device` is "gpu", "cpu", an index or part of a name. An option that is left out takes its
    environment variable, such as LAZULI_DEVICE, and then its default.
    """
    check_no_history("configure")
    paths = {"cache_dir": cache_dir, "bundles": bundles, "record": record}
    options = {name: os.fspath(path) for name, path in paths.items() if path}
    others = {"device": device, "fast_math": fast_math, "memory_limit": memory_limit}
    switch(options | {name: value for name, value in others.items() if value})


def counters() -> dict[str, int]:
    """What the context has done so far, such as its `kernel_launches`."""
    return {name: _core.counter(number) for number, name in enumerate(COUNTERS.split())}


@atexit.register
def _close() -> None:
    """Closing finishes the cache, but waits for the queue, which Ctrl-C is meant to cut short."""
    if not isinstance(getattr(sys, "last_value", None), KeyboardInterrupt):
        for context in _opened.values():
            _core.close(context.token)
