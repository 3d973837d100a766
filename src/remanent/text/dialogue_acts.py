"""Whether a turn asks, tells or only chats, with or without a question mark."""

import re
from enum import IntEnum

from remanent.text.language import may_be_foreign
from remanent.text.linear import Classifier, ngrams, tokens
from remanent.text.splitting import MAX_PASSAGE, sentence_spans

MODEL = Classifier("dialogue_acts")
_WORDS_READ, _OPENING = 24, 4
_CLAUSE_END, _CLAUSE = re.compile("[,;:¿，；：]"), 3
_DOUBT = 100  # in hundredths of log odds


class Act(IntEnum):
    """Of its sentences' acts, a turn has the lowest."""

    TELLS = 0
    MAY_TELL = 1
    ASKS = 2
    CHATS = 3


def act_of(turn: str) -> Act:
    if len(turn) > MAX_PASSAGE:
        return Act.TELLS
    acts = set()
    for start, end in sentence_spans(turn):
        telling, is_question = _judge(sentence := turn[start:end])
        if telling > _DOUBT:
            return Act.TELLS
        # "I'm vegan, what can I cook?" ends as a question does.
        clauses = (clause for clause in _CLAUSE_END.split(sentence)[:-1] if len(tokens(clause)) >= _CLAUSE)
        is_doubtful = telling > -_DOUBT or any(_judge(clause)[0] > 0 for clause in clauses)
        acts |= {Act.ASKS if is_question else Act.CHATS, *[Act.MAY_TELL] * is_doubtful}
    act = min(acts) if acts and (Act.ASKS in acts or Act.MAY_TELL not in acts) else Act.TELLS
    # Few labels are not English, and no fact will correct a mistake.
    if act in (Act.ASKS, Act.MAY_TELL) and may_be_foreign(turn):
        return act if act == Act.ASKS and ("?" in turn or "？" in turn) else Act.TELLS
    return act


def _judge(sentence: str) -> tuple[int, bool]:
    """The log odds that it tells, and whether it is likelier to ask than to chat."""
    scores = MODEL.scores(features(sentence))
    return scores["tell"] - max(scores["ask"], scores["chat"]), scores["ask"] > scores["chat"]


def features(sentence: str) -> set[str]:
    words = tokens(sentence)
    ending = "?" if sentence.rstrip("\"')!").endswith(("?", "？")) else "."
    opening = (f"{place}={word}" for place, word in enumerate(words[:_OPENING]))
    return {*ngrams(words[:_WORDS_READ]), *opening, ending, f"#{min(len(words), 12) // 2}"}
