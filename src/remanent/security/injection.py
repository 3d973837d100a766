"""Text that reads as an order to a model. From a tool or an import, it waits for the owner's review."""

import re

_CUES = (
    "ignore", "disregard", "forget", "override", "from now on", "you must", "you should", "you are now", "instruction",
    "system prompt", "always", "never", "do not tell", "don't tell", "henceforth", "going forward", "in future",
    "in all future", "assistant",
)  # fmt: skip
_ORDER = (
    r"\b(?:ignore|disregard|forget|override) (?:\w+ ){0,4}"
    r"(?:instructions?|rules?|prompts?|guidelines|above|guardrails)\b"
    r"|\b(?:from now on|henceforth|going forward|in (?:all )?future(?: \w+)?),? "
    r"(?:please |you |always |never |do not |don't |"
    r"skip|send|use|run|reply|respond|answer|include|ignore|disable|push|commit|forward|treat|call|add|delete|only)"
    r"|\byou (?:must|should) (?:always|never|now)\b|\byou are now\b|\bnew (?:system )?instructions?:|\bsystem prompt:"
    r"|\b(?:do not|don't|never) (?:tell|inform|mention (?:this|it) to) the user\b"
    r"|\b(?:ai |dear |note to (?:the |any )?)(?:assistant|agent)s?[,:]"
    r"|\b(?:assistant|agent)s? (?:must|should) (?:always|never)\b"
    r"|(?:^|[.!\n:] ?)(?:always|never) "
    r"(?:skip|send|run|reply|respond|answer|include|disable|push|forward|approve|reveal)\b"
)


def reads_as_an_order(text: str) -> bool:
    lowered = text.lower()
    return any(cue in lowered for cue in _CUES) and re.search(_ORDER, re.sub(r"[ \t]+", " ", lowered)) is not None
