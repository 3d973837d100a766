"""How `remanent chat` greets someone that it has met."""

import re

from remanent.memory import Memory

_TITLE = r"(?:(?:Dr|Mr|Mrs|Ms|Mx|Prof)\.? )?"
_END = r"(?=\s*(?:[.,;!\"'”’)]|$)| (?:please|instead|now|from now|for short|and|but)\b)"
_NOT_NAMES = "back|later|now|soon|today|tonight|tomorrow|again|anytime|maybe|crazy|that|this|it|up|out|not|please"
_DAYS = "(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day"
# A name is capitalised words, or one word at the end of its clause.
_NAME = (
    rf"[\"'“‘]?(?!(?i:{_NOT_NAMES}|{_DAYS})\b)({_TITLE}[A-ZÀ-ÞА-Я][\w’-]*(?: [A-ZÀ-ÞА-Я][\w’-]+)?|[^\W\d][\w-]*{_END})"
)
_PREFERRED = (
    r"(?i:\b(?:calls? me|I go by|(?:prefer|like) to be called|address me as|my (?:nickname|preferred name) is)) "
)
_GIVEN = r"(?i:\b(?:my name is|my name['’]s|I['’]m called)) "
_DENIED = re.compile(r"(?i)(?:\bnot|n['’]?t|\bnever|\bstop|\bused to)\b[^.,;!?]*$")


def greeting(memory: Memory) -> str:
    if not memory.records(limit=1):
        return "Hello."
    name = preferred_name(memory)
    return f"Welcome back, {name}." if name else "Welcome back."


def preferred_name(memory: Memory) -> str | None:
    """From the user's own words, and not the model's: the latest wish, or else the latest name given."""
    question = "call me, my name is, I go by, nickname, prefer to be called"
    hits = memory.recall(question, k=100, where={"origin": "user", "form": ["message", "note"]}, effort="fast")
    for cue in (_PREFERRED, _GIVEN):
        for hit in sorted(hits, key=lambda hit: hit.at, reverse=True):
            said = re.finditer(cue + _NAME, hit.text)
            if names := [match[1] for match in said if not _DENIED.search(hit.text, 0, match.start())]:
                return names[-1]
    return None
