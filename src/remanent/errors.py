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


class Unauthenticated(PermissionDenied):
    code = "unauthenticated"


class RateLimited(RemanentError):
    code = "rate_limited"


class TooLarge(InvalidInput):
    code = "too_large"


class TimedOut(RemanentError, TimeoutError):
    code = "timed_out"


class StoreError(RemanentError):
    code = "store_error"


class StoreBusy(StoreError):
    code = "store_busy"


class DiskFull(StoreError):
    code = "disk_full"


class Tampered(StoreError):
    code = "tampered"


class WrongKey(StoreError):
    code = "wrong_key"

    @classmethod
    def missing(cls) -> "WrongKey":
        return cls(
            "This store is encrypted. Open it with its current `passphrase` or `key_file`, "
            "or set REMANENT_PASSPHRASE or REMANENT_KEY_FILE."
        )


class EmbedderMismatch(StoreError):
    code = "embedder_mismatch"


class ModelError(RemanentError):
    """An embedder or a language model gave no usable reply."""

    code = "model_error"


class ModelUnavailable(ModelError):
    """The model can't be loaded or reached, whatever it is asked."""

    code = "model_unavailable"


class UpstreamFailed(ModelUnavailable):
    """The provider behind the proxy gave no answer."""

    code = "upstream_failed"


class MissingExtra(ModelUnavailable):
    code = "missing_extra"

    @classmethod
    def named(cls, extra: str) -> "MissingExtra":
        return cls(
            f'This needs the "{extra}" extra. In a clone, run: pip install ".[{extra}]"; '
            f'or else: pip install "remanent[{extra}] @ git+URL"'
        )


class RemanentWarning(UserWarning):
    """Remanent works, but less well than it could."""
