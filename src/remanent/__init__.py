"""Memory for AI agents. Names are imported on first use, so that `import remanent` costs nothing."""

import importlib

TYPE_CHECKING = False  # `typing` alone would double the start-up time of a hook
if TYPE_CHECKING:
    from remanent.api.async_memory import AsyncMemory as AsyncMemory
    from remanent.api.memory import Memory as Memory
    from remanent.errors import *  # noqa: F403
    from remanent.records import *  # noqa: F403
    from remanent.transfer.importers.report import ImportReport as ImportReport
    from remanent.working.thread import Thread as Thread
    from remanent.working.values import Window as Window

_HOMES = {
    name: module
    for module, names in {
        "api.async_memory": "AsyncMemory",
        "api.memory": "Memory",
        "transfer.importers.report": "ImportReport",
        "working.thread": "Thread",
        "working.values": "Window",
        "records": "Answer Change Context Entity Exported Grant Hit Page Record Status ThreadSummary Verification",
        "errors": "Conflict DiskFull EmbedderMismatch InvalidInput MissingExtra ModelError "
        "ModelUnavailable NotFound "
        "PermissionDenied RateLimited RemanentError RemanentWarning StoreBusy StoreError Tampered TimedOut TooLarge "
        "Unauthenticated WrongKey",
    }.items()
    for name in names.split()
}

if not TYPE_CHECKING:
    __all__ = sorted(_HOMES)

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'remanent' has no attribute {name!r}")
        return getattr(importlib.import_module(f"remanent.{_HOMES[name]}"), name)

    def __dir__():
        return [*globals(), *_HOMES]
