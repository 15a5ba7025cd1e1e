"""The `lazuli` command, which is an executable inside the package."""

import os
import signal
import sys

from ._command import COMMAND
from ._loader import command_environment


def main() -> None:
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    os.execve(COMMAND, ["lazuli", *sys.argv[1:]], command_environment())


if __name__ == "__main__":
    main()
