"""The `lazuli` command, which is an executable inside the package."""

import os
import signal
import sys

from ._command import COMMAND


def main() -> None:
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    os.execv(COMMAND, ["lazuli", *sys.argv[1:]])


if __name__ == "__main__":
    main()
