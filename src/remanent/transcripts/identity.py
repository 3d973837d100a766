"""What a turn is known by. A hook and an import agree on it, so that they store it once between them."""

from _blake2 import blake2b  # hashlib's own, without the wait for OpenSSL

from remanent.transcripts.privacy import private

SESSION_DIGITS = 6
TURN_ID = "remanent-turn:"
"""With this before it, a message's id is a turn's mark: it holds in every thread, and through a server too."""


def digest(text: str, digits: int = 10) -> str:
    return blake2b(text.encode(errors="replace"), digest_size=digits // 2).hexdigest()


def turn_mark(session: str, role: str, text: str) -> str:
    """Says nothing of the turn, so a journal's lines can carry it. `text` has been made private."""
    return digest(session, SESSION_DIGITS) + digest(role + " ".join(text.split()))


def thread_of(agent: str, session: str) -> str:
    return f"{agent}/{session if private(session) == session else digest(session)}"
