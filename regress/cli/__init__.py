"""The `regress` command: the dashboard, or `regress fit` and `regress check` in the terminal."""

import os
import sys
from collections.abc import Sequence

from regress.errors import RegressError

MATTERS = 3  # the exit status that tells a scheduled job that a finding matters


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    # Before NumPy loads. Many-threaded OpenBLAS is slow to start and collapses when visitors compete.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if words[:1] not in (["fit"], ["check"]):  # Arrow's own allocator keeps half of what a visit frees
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    try:
        if words[:1] == ["fit"]:
            from regress.cli import fit

            return fit.run(words[1:])
        if words[:1] == ["check"]:
            from regress.cli import check

            return check.run(words[1:])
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
