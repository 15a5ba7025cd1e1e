"""The C library and the command, which the package carries."""

import os
import subprocess
from pathlib import Path

from . import _context
from ._errors import Error
from ._loader import command_environment

PREFIX = Path(__file__).parent
COMMAND = PREFIX / "bin" / "lazuli"


def get_include() -> str:
    """The folder of lazuli.h, for a C compiler's -I."""
    return str(PREFIX / "include")


def get_library_dir() -> str:
    """The folder of liblazuli.so, for a C compiler's -L and -rpath."""
    return str(PREFIX / "lib")


def command_run(*arguments: str | os.PathLike[str]) -> str:
    """Runs it on the device and the cache that this process uses, and gives what it prints."""
    options = _context.current_options()
    own = {f"LAZULI_{n.upper()}": options[n] for n in ("device", "cache_dir") if n in options}
    inherited = {
        n: v
        for n, v in command_environment().items()
        if n not in ("LAZULI_PROFILE", "LAZULI_RECORD")
    }
    done = subprocess.run(
        [COMMAND, *arguments], env=inherited | own, capture_output=True, text=True, check=False
    )
    if done.returncode != 0:
        raise Error(done.stderr.strip())
    return done.stdout
