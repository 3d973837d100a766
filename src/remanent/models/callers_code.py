"""Run a model that the caller wrote, which may raise anything."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from remanent.errors import ModelError, ModelUnavailable


@contextmanager
def failing_as(model: str) -> Iterator[None]:
    """The error's own message is left out: it may quote a memory, and failures are stored unsealed."""
    try:
        yield
    except BaseException as error:
        if isinstance(error, KeyboardInterrupt | SystemExit) and threading.current_thread() is threading.main_thread():
            raise  # it may be a signal's
        logging.getLogger("remanent").debug("%s failed", model, exc_info=True)
        failure = ModelUnavailable if isinstance(error, ModelUnavailable) else ModelError
        raise failure(
            f'{model} failed ({type(error).__name__}). The "remanent" logger gives the cause, at level DEBUG.'
        ) from error
