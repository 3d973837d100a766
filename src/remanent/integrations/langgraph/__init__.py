"""A store and a checkpointer for LangGraph."""

from remanent.errors import MissingExtra

try:
    from remanent.integrations.langgraph.checkpointer import Checkpointer
    from remanent.integrations.langgraph.store import Store
except ImportError as error:
    raise MissingExtra.named("langgraph") from error

__all__ = ["Checkpointer", "Store"]
