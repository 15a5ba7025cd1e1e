"""Where the time went, by the lines of Python that caused it."""

import functools
import html
import json
import os
import tempfile
from pathlib import Path
from typing import Any, Self

from . import _context, _core
from ._command import command_run

FRAME = (
    '<iframe sandbox="allow-scripts" style="width:100%;height:48em;border:0" srcdoc="{}"></iframe>'
)


class profile:
    """Records the work that is evaluated in a `with` block.

    Afterwards `print` shows the table, and a notebook the page with the timeline. Both first
    measure the device's ceiling, unless `ceiling` gives it, as "GB/s,GFLOP/s" or "none".
    """

    def __init__(self, *, ceiling: str | None = None) -> None:
        self._flags = ["--ceiling", ceiling] if ceiling else []
        self._json: str | None = None

    def __enter__(self) -> Self:
        self._outer = _context.current_options()
        if "profile" in self._outer:
            raise RuntimeError("another profile is being recorded")
        _context.check_no_history("a profile")
        _context.switch(self._outer | {"profile": ":memory:"})
        _core.profile_restart()
        return self

    def __exit__(self, *failure: object) -> None:
        try:
            self._json = _core.profile_take()
        finally:
            _context.switch(self._outer)

    def _recorded(self) -> str:
        if self._json is None:
            raise RuntimeError("the profile is ready once its `with` block has ended")
        return self._json

    @property
    def records(self) -> Any:
        """As in the file that LAZULI_PROFILE names."""
        return json.loads(self._recorded())

    @functools.cached_property
    def _report(self) -> tuple[str, str]:
        with tempfile.TemporaryDirectory() as folder:
            records, page = Path(folder, "profile.json"), Path(folder, "profile.html")
            records.write_text(self._recorded(), "utf-8")
            table = command_run("profile", records, "--html", page, *self._flags)
            return table, page.read_text("utf-8")

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the page if the name ends in .html, and otherwise the records."""
        is_page = Path(path).suffix == ".html"
        Path(path).write_text(self._report[1] if is_page else self._recorded(), "utf-8")

    def __repr__(self) -> str:
        return "<lazuli profile, unfinished>" if self._json is None else self._report[0]

    def _repr_html_(self) -> str:
        return FRAME.format(html.escape(self._report[1]))
