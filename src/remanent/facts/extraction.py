"""Find the statements in a message with the fact model. A statement is a span of the speaker's own words."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from remanent.facts.encoding import SHORT_ANSWER, Output, Word, words_of
from remanent.facts.model import Floats, fact_model, sigmoid
from remanent.records import CATEGORIES
from remanent.text.dialogue_acts import Act, act_of
from remanent.text.language import LAST_LATIN, is_foreign
from remanent.text.splitting import MAX_PASSAGE, passage_spans, sentence_spans

WORTH_KEEPING = 0.25
"""The probability from which a statement becomes a fact."""
# A question presupposes much that it doesn't tell: "the nurse asks what I take".
_WITHIN_A_QUESTION = {Act.ASKS: 0.95, Act.MAY_TELL: 0.75}
MAX_PASSAGES = 64
"""How much of one message is read."""
_SURE_NAME, _SURE_ROLE_PLAY = 0.6, 0.5
_WORD_WEIGHT = 0.5  # neighbouring words' scores are far from independent
_LONGEST_QUESTION, _NEAR = 200, 90
_ROWS_A_STEP = 48


@dataclass(frozen=True, slots=True, kw_only=True)
class Statement:
    text: str
    span: tuple[int, int]
    category: str
    importance: float
    names: tuple[str, ...] = ()
    speaker: str | None = None
    """Who said it, where the message itself names them, as in "Ines: I live in Porto"."""
    quotes_question: bool = False
    """It is a short answer, and its text starts with the question."""


class Message(NamedTuple):
    text: str
    question: str = ""
    """What the turn before it asked."""
    played: str = ""
    """The speaker's last turn, if that was role-play or announced someone else's text."""


class Extracted(NamedTuple):
    statements: list[Statement]
    role_play: bool
    """Whether the speaker's next turn is likely not to be their own word."""


def question_in(turn: str) -> str:
    """The question with which a turn ends, if it does."""
    if not turn.rstrip().endswith("?"):
        return ""
    tail = turn[-2 * _LONGEST_QUESTION :]
    question = tail[slice(*sentence_spans(tail)[-1])]
    return question if len(question) <= _LONGEST_QUESTION else ""


def extract(
    messages: Sequence[Message], threshold: float = WORTH_KEEPING, between: Callable[[], None] = lambda: None
) -> list[Extracted]:
    """`between` is called every fraction of a second, and may raise to stop the work."""
    parts = [list(_parts(message.text)) for message in messages]
    if not any(parts):
        return [Extracted([], False) for _ in messages]
    model = fact_model()
    rows = [
        model.encoding.message(
            words,
            question=words_of(message.question),
            opening=own_parts[0] if number else words_of(message.played[:MAX_PASSAGE]),
            role_play=bool(message.played),
        )
        for message, own_parts in zip(messages, parts, strict=True)
        for number, words in enumerate(own_parts)
    ]
    logits: list[Floats] = []
    for start in range(0, len(rows), _ROWS_A_STEP):
        between()
        logits += model.logits(rows[start : start + _ROWS_A_STEP])
    results = zip(rows, logits, strict=True)
    extracted = []
    for message, own_parts in zip(messages, parts, strict=True):
        statements: list[Statement] = []
        role_play = False
        for words, (row, scores) in zip(own_parts, results, strict=False):
            role_play |= bool(sigmoid(scores[0])[Output.ROLE_PLAY] > _SURE_ROLE_PLAY)
            found = list(_statements(message, words, scores[row.places], threshold))
            if found and not message.question and (surer := _WITHIN_A_QUESTION.get(act_of(message.text))):
                found = list(_statements(message, words, scores[row.places], max(threshold, surer)))
            statements += found
        extracted.append(Extracted(statements, role_play))
    return extracted


def describe(text: str) -> Statement:
    """A text that is a fact as it stands, such as a note, as one statement."""
    words = next(_parts(text), None)
    if not words:
        return Statement(text=text, span=(0, len(text)), category="thing", importance=0.5)
    row = fact_model().encoding.message(words, role_play=False)
    [logits] = fact_model().logits([row])
    whole = _statement(text, words[: len(row.places)], logits[row.places])
    return replace(whole, text=text, span=(0, len(text)))


def _parts(text: str) -> Iterator[list[Word]]:
    """The words of each passage that the model can read: it knows only English."""
    for start, end in islice(passage_spans(text), MAX_PASSAGES):
        words = words_of(text, start, end)
        initials = [word.text[0] for word in words if word.text[0].isalnum()]
        if 2 * sum(initial <= LAST_LATIN for initial in initials) > len(initials) and not is_foreign(text[start:end]):
            yield words


def _statements(message: Message, words: list[Word], logits: Floats, threshold: float) -> Iterator[Statement]:
    labels = [
        number
        for number in (logits[:-1, Output.SPEAKER] > 0).nonzero()[0].tolist()
        if words[number + 1].text == ":" and (number == 0 or words[number].breaks)
    ]
    spans, taken = _spans(logits, threshold), words[0].start
    for (first, last), (following, _) in pairwise([*spans, (len(words), 0)]):
        own = logits[first:last]
        if sigmoid(own[:, Output.INSIDE]).mean() < threshold or not any(w.text[0].isalnum() for w in words[first:last]):
            continue
        statement = _statement(message.text, words[first:last], own)
        is_unsure = own[0, Output.STARTS] < 0, own[-1, Output.ENDS] < 0
        if any(is_unsure):
            limit = words[following].start if following < len(words) else words[-1].end
            statement = _widened(statement, message.text, words, range(taken, limit + 1), *is_unsure)
        taken = statement.span[1]
        if speakers := [words[number].text for number in labels if number < first]:
            statement = replace(statement, speaker=speakers[-1])
        if own[:, Output.NEEDS_QUESTION].mean() > 0 and message.question and len(words) <= SHORT_ANSWER:
            statement = replace(statement, text=f"{message.question} {statement.text}", quotes_question=True)
        yield statement


def _widened(
    statement: Statement, text: str, words: Sequence[Word], free: range, at_start: bool, at_end: bool
) -> Statement:
    """An edge that the model is unsure of may cut off part of the meaning, so it moves out to that of its sentence."""
    (start, end), offset = statement.span, words[0].start
    for first, last in sentence_spans(text[offset : words[-1].end]):
        sentence, first = text[offset + first : offset + last], offset + first
        last = first + len(sentence.rstrip(".!"))
        if sentence.endswith((".", "!")):  # neither a question nor a run-on
            start = first if at_start and first in free and start - _NEAR <= first < start < last else start
            end = last if at_end and last in free and first < end < last <= end + _NEAR else end
    return replace(statement, text=text[start:end], span=(start, end))


def _spans(logits: Floats, threshold: float) -> list[tuple[int, int]]:
    """The likeliest spans of words, by Viterbi's algorithm. A span pays for each edge that is unlikely."""
    gains = (_WORD_WEIGHT * (logits[:, Output.INSIDE] - np.log(threshold / (1 - threshold)))).tolist()
    if max(gains, default=0) <= 0:
        return []
    starts, goes_on, ends, stays = (
        (-np.logaddexp(0, sign * logits[:, column])).tolist()
        for column in (Output.STARTS, Output.ENDS)
        for sign in (-1, 1)
    )
    # The best score and its spans: with the last span closed, and with one still open, which starts at `first`.
    closed, open_score, first = 0.0, -np.inf, 0
    closed_spans: list[tuple[int, int]] = []
    before_open = closed_spans
    for number, gain in enumerate(gains):
        if closed + starts[number] > open_score + goes_on[number]:
            open_score, first, before_open = closed + starts[number] + gain, number, closed_spans
        else:
            open_score += goes_on[number] + gain
        if open_score + ends[number] > closed:
            closed, closed_spans = open_score + ends[number], [*before_open, (first, number + 1)]
        open_score += stays[number]
    return closed_spans


def _statement(text: str, words: Sequence[Word], logits: Floats) -> Statement:
    mean = logits.mean(axis=0)
    return Statement(
        text=text[words[0].start : words[-1].end],
        span=(words[0].start, words[-1].end),
        category=CATEGORIES[int(mean[Output.CATEGORY : Output.ROLE_PLAY].argmax())],
        importance=round(0.2 + 0.75 * float(sigmoid(mean)[Output.IMPORTANCE]), 2),
        names=tuple(dict.fromkeys(_names(text, words, sigmoid(logits)))),
    )


def _names(text: str, words: Sequence[Word], probabilities: Floats) -> Iterator[str]:
    runs: list[list[int]] = []
    for number in (probabilities[:, Output.NAME] > 0.5).nonzero()[0].tolist():
        if runs and runs[-1][-1] == number - 1 and probabilities[number, Output.STARTS_NAME] < 0.5:
            runs[-1].append(number)
        else:
            runs.append([number])
    for run in runs:
        name = re.sub(r"^\W+|(?:['’]s|[^\w+#])+$", "", text[words[run[0]].start : words[run[-1]].end])
        if name and probabilities[run, Output.NAME].mean() > _SURE_NAME:
            yield " ".join(name.split())
