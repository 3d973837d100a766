"""Every error that Remanent raises. Each message names the cause and the remedy."""


class RemanentError(Exception):
    """The base of all errors. `code` is stable, for programs."""

    code = "error"


class InvalidInput(RemanentError, ValueError):
    code = "invalid_input"


class NotFound(RemanentError, LookupError):
    code = "not_found"


class Conflict(RemanentError):
    code = "conflict"


class TimedOut(RemanentError, TimeoutError):
    code = "timed_out"


class StoreError(RemanentError):
    code = "store_error"


class StoreBusy(StoreError):
    code = "store_busy"


class EmbedderMismatch(StoreError):
    code = "embedder_mismatch"


class ModelError(RemanentError):
    """An embedder or a language model could not be loaded, or gave no usable reply."""

    code = "model_error"


class MissingExtra(ModelError):
    code = "missing_extra"

    @classmethod
    def named(cls, extra: str) -> "MissingExtra":
        return cls(f'This needs the "{extra}" extra. In the Remanent checkout, run: pip install ".[{extra}]"')


class RemanentWarning(UserWarning):
    """Remanent works, but less well than it could."""
