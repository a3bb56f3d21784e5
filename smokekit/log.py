"""The log: one rotating file that all of a user's Smokepair processes write to."""

import atexit
import logging
import queue
from contextlib import suppress
from functools import cache
from pathlib import Path

from platformdirs import user_log_path

_MOST_BYTES, _OLDER_FILES = 1_000_000, 3


def log_file() -> Path:
    """Return where the log is."""
    return user_log_path("smokepair") / "smokepair.log"


@cache
def log() -> logging.Logger:
    """Return the logger. A thread does the writing, so a busy disk holds nobody up."""
    from logging.handlers import QueueHandler, QueueListener

    from concurrent_log_handler import ConcurrentRotatingFileHandler

    logger, waiting = logging.Logger("smokepair"), queue.Queue[logging.LogRecord]()
    logger.addHandler(QueueHandler(waiting))
    with suppress(OSError):  # No work fails for want of a log.
        log_file().parent.mkdir(parents=True, exist_ok=True)
    file = ConcurrentRotatingFileHandler(log_file(), "a", _MOST_BYTES, _OLDER_FILES, "utf-8")
    file.setFormatter(logging.Formatter("%(asctime)s %(process)d %(module)s: %(message)s"))
    logging.raiseExceptions = False
    _writers.append(QueueListener(waiting, file))
    _writers[-1].start()
    return logger


_writers: "list[logging.handlers.QueueListener]" = []


@atexit.register
def close_log() -> None:
    """Write what is waiting. A process that ends without its exit handlers must call this."""
    log.cache_clear()
    while _writers:
        _writers.pop().stop()
