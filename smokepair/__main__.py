"""The entry point: the window with no arguments, otherwise a command."""

import atexit
import gc
import os


def main() -> None:
    """Run Smokepair."""
    # Imports make objects that never die, and looking them over takes a fifth of a short command.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    # Our matrices are tiny, and NumPy's threads would only spin beside our own.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # So would OpenCV's, between their jobs.
    for waiter in ("MAIN", "WORKER"):
        os.environ.setdefault(f"OPENCV_THREAD_POOL_ACTIVE_WAIT_{waiter}", "0")
    from smokepair.commands.app import run

    run()


if __name__ == "__main__":
    main()
