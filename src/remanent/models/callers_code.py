"""Run a model that the caller wrote, which may raise anything."""

import logging
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from remanent.errors import ModelError, ModelUnavailable
from remanent.text.words import terms

_PLAIN_WORDS = re.compile(r"[A-Za-z0-9 .,:'-]{1,100}")
_SEE_THE_LOG = 'the "remanent" logger gives the cause, at level DEBUG.'


@contextmanager
def failing_as(model: str, sent: Sequence[str]) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        if isinstance(error, KeyboardInterrupt | SystemExit) and threading.current_thread() is threading.main_thread():
            raise  # it may be a signal's
        logging.getLogger("remanent").debug("%s failed", model, exc_info=True)
        failure = ModelUnavailable if isinstance(error, ModelUnavailable) else ModelError
        cause = str(error) if _quotes_nothing(str(error), sent) else _SEE_THE_LOG
        raise failure(f"{model} failed ({type(error).__name__}): {cause}") from error


def _quotes_nothing(message: str, sent: Sequence[str]) -> bool:
    """Failures are stored unsealed, and outlive `forget`."""
    return bool(_PLAIN_WORDS.fullmatch(message)) and set(terms(message)).isdisjoint(terms(" ".join(sent)))
