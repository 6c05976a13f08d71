"""The `regress` command: the dashboard, or `regress fit` and `regress check` in the terminal."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module

from regress.errors import RegressError

COMMANDS = ("fit", "check", "exercises")  # each is a module here
MATTERS = 3  # the exit status that tells a scheduled job that a finding matters


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    # Before NumPy loads. Many-threaded OpenBLAS is slow to start and collapses when visitors compete.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        if words and words[0] in COMMANDS:
            return int(import_module(f"{__name__}.{words[0]}").run(words[1:]))
        # Arrow's own allocator would keep half of the memory that a visit frees.
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
        from regress.cli import dashboard

        dashboard.run(words)
    except RegressError as error:
        from regress.cli.terminal import printable

        print(printable(f"regress: {error}"), file=sys.stderr)
        return 1
    except MemoryError:
        print(
            "regress: There is not enough memory for this. Use fewer rows or a smaller model.",
            file=sys.stderr,
        )
        return 1
    except BrokenPipeError:  # as under `| head`; Python would complain again when it flushes at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return 130
    return 0
