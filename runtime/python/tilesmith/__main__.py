"""The `tilesmith` command."""

import os
import signal
import sys

from ._program import PROGRAM


def main() -> None:
    # This Python has Jinja2. It also ignores SIGPIPE, which the program would inherit.
    os.environ.setdefault("TILESMITH_PYTHON", sys.executable)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(PROGRAM, [str(PROGRAM), *sys.argv[1:]])


if __name__ == "__main__":
    main()
