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


class PermissionDenied(RemanentError):
    code = "permission_denied"


class TimedOut(RemanentError, TimeoutError):
    code = "timed_out"


class StoreError(RemanentError):
    code = "store_error"


class StoreBusy(StoreError):
    code = "store_busy"


class EmbedderMismatch(StoreError):
    code = "embedder_mismatch"


class ModelError(RemanentError):
    """An embedder or a language model gave no usable reply."""

    code = "model_error"


class ModelUnavailable(ModelError):
    """The model can't be loaded or reached, whatever it is asked."""

    code = "model_unavailable"


class MissingExtra(ModelUnavailable):
    code = "missing_extra"

    @classmethod
    def named(cls, extra: str) -> "MissingExtra":
        return cls(f'This needs the "{extra}" extra. In the Remanent checkout, run: pip install ".[{extra}]"')


class RemanentWarning(UserWarning):
    """Remanent works, but less well than it could."""
