"""The command line. Presentation only: each command is `command` in the module of its name."""

from __future__ import annotations

import atexit
import gc
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from promptglass.cli import status

_ALLOCATIONS_BETWEEN_COLLECTIONS = 100_000


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """With no `arguments` it takes the process's own, and takes the process to be its own too."""
    if arguments is None:
        # Collecting while modules load, and again on the way out, is an eighth of a short run.
        gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
        atexit.register(gc.freeze)
    try:
        # Imported here so that Ctrl-C is quiet during start-up too.
        from promptglass.cli.group import run

        outcome = run(arguments)
    except KeyboardInterrupt:
        outcome = status.INTERRUPTED
    except BrokenPipeError:
        outcome = status.PIPE_CLOSED
    except OSError:
        # Not even the message could be written.
        outcome = status.UNUSABLE
    _drop_unwritable_output()
    sys.exit(outcome)


def _drop_unwritable_output() -> None:
    """Python flushes its streams once more on the way out, and complains if the reader has gone."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
