"""Turn labels into what the three tasks train on: messages, pairs of statements, and questions with statements."""

import random
import re
import zlib
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import combinations
from typing import NamedTuple

import attributes
import labels
import numpy as np
import variation
from variation import Message, Tagged

from remanent.facts.encoding import words_of
from remanent.facts.extraction import question_in
from remanent.text.splitting import passage_spans

CHANGES = ("replaces", "ends")
BOTH_HOLD = ("same", "related", "unrelated")
"""The label of a pair that nobody marked: nothing changed, but a repeat may have gone unnoticed."""
_NEAREST = 2
_HELD_OUT = 12
_DRAWN_PAIRS, _DRAWN_MESSAGES = 3600, 500
_SHARES = {
    "memora": 0.4,
    "topical": 0.5,
    "longmemeval-tasks": 0.5,
    "longmemeval": 0.7,
    "cases": 0.6,
    "friends-3": 1.5,
    "friends-4": 1.5,
}
"""How much of a file each epoch sees. The large ones repeat themselves."""
_QUESTION_WORDS = ("how", "what", "whats", "can", "is", "any", "do", "should", "why", "when", "which", "where")


class Example(NamedTuple):
    first: str
    second: str
    labels: tuple[str, ...]
    """Any of these is right."""


@dataclass
class Examples:
    messages: dict[str, list[Message]] = field(default_factory=lambda: defaultdict(list))
    """By the name of their file."""
    relations: list[Example] = field(default_factory=list)
    answers: list[Example] = field(default_factory=list)


def is_held_out(group):
    """One conversation or person in twelve is kept from training, for development."""
    return zlib.crc32(group.encode()) % _HELD_OUT == 0


def load(paths, sources, embed, is_wanted):
    """`embed` finds the nearest statements, as hard negatives. `is_wanted` is given a file and a group's name."""
    examples = Examples()
    for path in paths:
        if path.name.startswith("pairs"):
            groups = defaultdict(list)
            for pair in labels.pairs(path, sources):
                groups[pair.group].append(pair)
            for group in (group for group in groups if is_wanted(path, group)):
                _add_pairs(examples, groups[group], embed if path.suffix == ".txt" else None)
            continue
        for conversation in labels.conversations(path, sources):
            if is_wanted(path, f"{path.stem} {conversation.name}"):
                examples.messages[path.stem] += _messages(conversation)
                _add_statements(examples, conversation, embed)
    return examples


def _messages(conversation):
    last_own = {}
    for before, turn in zip([None, *conversation.turns], conversation.turns, strict=False):
        if turn.speaker == "assistant":
            continue
        is_reply = before and before.sitting == turn.sitting and before.speaker != turn.speaker
        question = words_of(question_in(before.text)) if is_reply else []
        last = last_own.get(turn.speaker)
        plays = bool(last and last.role_play and last.sitting == turn.sitting)
        last_own[turn.speaker] = turn
        for start, end in passage_spans(turn.text):
            opening = words_of(turn.text) if start else words_of(last.text) if plays else []
            if words := [_tagged(word, turn) for word in words_of(turn.text, start, end)]:
                yield Message(words, question, opening, plays, turn.role_play)


def _tagged(word, turn):
    for statement in turn.statements:
        if statement.span[0] < word.end and word.start < statement.span[1]:
            name = next((start for start, end in statement.names if start < word.end and word.start < end), None)
            return Tagged(word, statement, name)
    return Tagged(word)


def _add_statements(examples, conversation, embed):
    texts, speakers, relations = {}, {}, {}
    for before, turn in zip([None, *conversation.turns], conversation.turns, strict=False):
        for statement in turn.statements:
            question = question_in(before.text) if statement.needs_question and before else ""
            texts[statement.id] = f"{question} {turn.text[slice(*statement.span)]}".strip()
            speakers[statement.id] = turn.speaker
            relations |= {(old, statement.id): relation for old, relation in statement.relations.items()}
    if not texts:
        return
    ids, vectors = list(texts), embed(list(texts.values()))
    chains = _chains(ids, relations)
    examples.relations += [Example(texts[old], texts[new], (label,)) for (old, new), label in relations.items()]
    for number, new in enumerate(ids):
        nearest = [ids[place] for place in np.argsort(-vectors[:number] @ vectors[number])]
        others = [old for old in nearest if chains[old] is not chains[new] and speakers[old] == speakers[new]]
        examples.relations += [
            Example(texts[old], texts[new], BOTH_HOLD)
            for old in others[: _NEAREST if any(turn.day for turn in conversation.turns) else 1]
        ]
    shown = {id: text if speakers[id] == "user" else f"{speakers[id]}: {text}" for id, text in texts.items()}
    for question, answers in conversation.questions:
        examples.answers += [Example(shown[id], question, ("yes",)) for id in answers]
        nearest = [ids[place] for place in np.argsort(-vectors @ embed([question])[0])]
        others = [id for id in nearest if chains[id].isdisjoint(answers)]
        examples.answers += [
            Example(shown[id], question, ("no",)) for id in _near_and_far(others, 1 if answers else _NEAREST)
        ]


def _near_and_far(nearest, count):
    """`ask` meets unrelated statements too, so one of the others is drawn."""
    rest = nearest[count:]
    return nearest[:count] + (random.Random(rest[0] + rest[-1]).sample(rest, 1) if len(rest) > 8 else [])


def _chains(ids, relations):
    """For each statement, all those that relations connect it to."""
    chains = {id: {id} for id in ids}
    for old, new in relations:
        chains |= dict.fromkeys(chains[old] | chains[new], chains[old] | chains[new])
    return chains


def _add_pairs(examples, pairs, embed):
    for pair in pairs:
        kind = examples.answers if pair.label in ("yes", "no") else examples.relations
        kind.append(Example(pair.first, pair.second, (pair.label,)))
    firsts = list(dict.fromkeys(pair.first for pair in pairs))
    # A change or a question that belongs to another statement shows that its wording alone decides nothing.
    crossed = [pair for pair in pairs if pair.label in (*CHANGES, "yes")][::3]
    if embed is None or len(firsts) < 2 or not crossed:
        return
    for pair, closeness in zip(crossed, embed([pair.second for pair in crossed]) @ embed(firsts).T, strict=True):
        other = next(firsts[place] for place in np.argsort(-closeness) if firsts[place] != pair.first)
        if pair.label == "yes":
            examples.answers.append(Example(other, pair.second, ("no",)))
        else:
            examples.relations.append(Example(other, pair.second, ("unrelated",)))
    for pair in [pair for pair in pairs if pair.label == "yes"][1::3]:
        other = random.Random(pair.second).choice([first for first in firsts if first != pair.first])
        examples.answers.append(Example(other, pair.second, ("no",)))
    for first, second in combinations(pairs, 2):  # what replaces a statement also replaces its rewording
        if first.first == second.first and (first.label, second.label) == ("replaces", "same"):
            examples.relations.append(Example(second.second, first.second, ("replaces",)))


def drawn(chance):
    """An epoch's plain pairs, which are new each time."""
    examples = Examples()
    _add_pairs(examples, attributes.pairs(_DRAWN_PAIRS, chance), None)
    return examples


def varied_messages(by_file, chance):
    """An epoch's messages: a sample of each file's, and new ones made from them."""
    messages = list(_messages(labels.Conversation("", list(attributes.turns(_DRAWN_MESSAGES, chance)))))
    for name, own in by_file.items():
        share = next((share for start, share in _SHARES.items() if name.startswith(start)), 1)
        messages += own * int(share) + chance.sample(own, int(len(own) * (share % 1)))
    alone = [each for each in messages if not (each.follows_role_play or each.role_play or each.opening)]
    alone = [each for each in alone if not any(word.statement and word.statement.needs_question for word in each.words)]
    telling = [each for each in alone if len(each.words) < 40 and any(word.statement for word in each.words)]
    brief = [each for each in telling if len(each.words) < 16]
    bare = [
        each
        for each in brief
        if each.words[0].word.text in ("I", "My", "I'm") and len({word.statement for word in each.words[:-1]}) == 1
    ]
    starts = [each for each in messages if each.role_play and not each.follows_role_play]
    openers = [each for each in messages if each.role_play and each.follows_role_play]
    openers = [Message([Tagged(word) for word in each.opening]) for each in openers]

    asking = [each for each in alone if len(each.words) < 14 and not any(word.statement for word in each.words)]
    asking = [each for each in asking if each.words[0].word.text.lower() in _QUESTION_WORDS]

    def some():
        first = chance.choice(brief if chance.random() < 0.6 else telling)
        return variation.joined(first, chance.choice(brief), chance) if chance.random() < 0.4 else first

    makers = [
        (0.04, lambda: variation.joined(some(), chance.choice(brief), chance)),
        (0.02, lambda: variation.run_on(chance.choice(brief), chance.choice(brief), chance)),
        (0.04, lambda: variation.run_on(*chance.sample([chance.choice(asking), chance.choice(brief)], 2), chance)),
        (0.05, lambda: variation.pasted(some(), chance.choice(brief), chance)),
        (0.015, lambda: variation.unsaid(chance.choice(bare), chance)),
        (0.04, lambda: variation.framed(some(), chance)),
        (0.02, lambda: variation.with_speakers([some() for _ in range(chance.choice([1, 1, 2, 3]))], chance)),
        (0.01 * bool(openers), lambda: variation.played(chance.choice(brief), chance.choice(openers))),
    ]
    made = [make() for share, make in makers for _ in range(int(share * len(messages)))]
    return [variation.retyped_message(each, chance) for each in messages + starts + made]


def by_name(example, chance):
    """A question about the user as a question about a named speaker; sometimes about the wrong one."""
    speaker, other = chance.sample(variation.NAMES, 2)
    asked = other if chance.random() < 0.2 else speaker
    question = example.second
    for pattern, third_person in (
        ("do i", "does {}"),
        ("am i", "is {}"),
        ("have i", "has {}"),
        ("my", "{}'s"),
        ("i", "{}"),
    ):
        question = re.sub(rf"(?i)\b{pattern}\b(?!')", third_person.format(asked), question)
    if question == example.second or re.match(r"\w+: ", example.first):
        return example
    return Example(f"{speaker}: {example.first}", question, example.labels if asked == speaker else ("no",))
