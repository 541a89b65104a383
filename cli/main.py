"""The entry point, which sets up the process."""

import atexit
import gc
import signal
import sys


def main() -> None:
    """Run the command line."""
    # A command makes many lasting objects and few cycles, so collecting often would waste time.
    gc.disable()
    atexit.register(gc.freeze)
    # Treat these signals like Ctrl-C, so that temporary files and child processes are cleaned up.
    for number in signal.Signals:
        if number.name in ("SIGTERM", "SIGHUP") and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    from gentask.cli.app import run_command  # only now, since importing makes most of the objects

    gc.freeze()
    gc.set_threshold(200_000)
    gc.enable()
    run_command(sys.argv[1:])
