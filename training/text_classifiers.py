"""Fit the linear classifiers: of a sentence's dialogue act, and of what sort of query a text is.

python training/text_classifiers.py DATA_FOLDER
"""

import json
import random
import re
import sys
from collections import Counter
from datetime import date
from pathlib import Path

import labels
import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import classification_report

from remanent.search import intent
from remanent.search.question import with_times_marked
from remanent.text import dialogue_acts, follow_ups
from remanent.text.dates import find_periods
from remanent.text.english import STOP_WORDS
from remanent.text.language import may_be_foreign
from remanent.text.linear import BIAS, tokens
from remanent.text.splitting import sentence_spans
from remanent.text.words import term_ids

LABELS = Path(__file__).parent / "labels"
WRITTEN = 3.0  # the weight of a line that was labelled for this task, beside one labelled by its punctuation
TODAY = date(2026, 8, 12)


def written(name):
    paths = sorted((LABELS / "acts").glob(f"{name}*"))
    lines = [line for path in paths for line in path.read_text(encoding="utf-8").splitlines()]
    return [(*reversed(line.split(" ", 1)), WRITTEN) for line in lines if line.strip()]


def people_s_turns(folder):
    sources = labels.Sources(folder)
    for path in sorted((LABELS / "train").iterdir()):
        if not path.stem.startswith(("pairs", "pasted", "unsure", "cases")):
            for conversation in labels.conversations(path, sources):
                yield from (turn for turn in conversation.turns if turn.speaker != "assistant")


def acts(turns, pairs, chance):
    """In the fact model's labels, a sentence that is a statement tells; one that has none and ends in "?" asks."""
    found = written("sentences")
    for pair in chance.sample(pairs, 4000):
        found += [(pair.first, "tell", 1.0), (pair.second.rstrip("?"), "ask", 1.0)]
    for turn in turns:
        for start, end in sentence_spans(turn.text):
            sentence = turn.text[start:end]
            stated = sum(max(min(end, each.span[1]) - max(start, each.span[0]), 0) for each in turn.statements)
            if sentence.endswith("?") and not stated:
                found.append((sentence if chance.random() < 0.5 else sentence[:-1], "ask", 1.0))
            elif stated and not sentence.endswith("?"):
                found.append((sentence, "tell", 1.0 if stated > 0.7 * len(sentence) else 0.5))
    return [(dialogue_acts.features(text), label, weight) for text, label, weight in found]


def intents(turns, chance):
    """People's own messages are nearly all of no special kind."""
    found = written("questions")
    found += [(turn.text, "other", 0.5) for turn in chance.sample([t for t in turns if len(t.text) < 300], 5000)]
    found = [(with_times_marked(text, find_periods(text, TODAY)), *rest) for text, *rest in found]
    counts = Counter(word for text, _, weight in found if weight == WRITTEN for word in set(tokens(text)))
    rows = []
    for text, label, weight in found:
        names = {name.lower() for name in re.findall(r"(?<=[a-z] )[A-Z][a-z]+", text)}
        for least in (3, 8):  # as if the rarer words were unknown
            rows.append((intent.features(text, names, lambda word, least=least: counts[word] >= least), label, weight))
    return rows


def categories(turns, chance):
    """Of the questions that were labelled for their intent, all are negatives but those of no special intent."""
    found = written("categories")
    counts = Counter(word for text, *_ in found for word in set(tokens(text)))
    others = [text for text, label, _ in written("questions") if label != "other"]
    others += [turn.text for turn in chance.sample([turn for turn in turns if len(turn.text) < 300], 5000)]
    found += [(with_times_marked(text, find_periods(text, TODAY)), "other", 0.5) for text in others]
    return [
        (intent.features(text, ["xname"], lambda word, least=least: counts[word] >= least), label, weight)
        for text, label, weight in found
        for least in ((1, 1) if label != "other" else (1, 3))
    ]


def subjects(turns, pairs, chance):
    """A question that a statement may answer has a subject of its own, as has a turn with a statement or rare words."""
    found = written("follow-ups")
    counts = Counter(word for text, label, _ in found if label == "none" for word in set(tokens(text)))
    others = [text for text, label, _ in written("questions") if label != "other"]
    others += [text for text, label, _ in written("categories") if label != "other"]
    others += [pair.second for pair in chance.sample(pairs, 3000)]
    others += [
        turn.text
        for turn in turns
        if len(turn.text) < 160 and (turn.statements or sum(word not in counts for word in tokens(turn.text)) > 2)
    ]
    # As keywords, the words of a follow-up are a subject: "model", "the plan", "Max".
    labelled = {" ".join(tokens(text)) for text, *_ in found}
    words = [word for word in counts if word.isascii() and term_ids(word) and word not in STOP_WORDS]
    keywords = [*words, *(" ".join(chance.sample(words, 2)) for _ in words), *(f"my {word}" for word in words)]
    found += [(text, "own", 0.5) for text in [*others, *(each for each in keywords if each not in labelled)]]
    return [
        (follow_ups.features(text, lambda word, least=least: counts[word] >= least), label, weight)
        for text, label, weight in found
        for least in ((1, 1) if label == "none" else (1, 3))
    ]


def lookups(turns, pairs, chance):
    """A question that a statement may answer is one: also joined to another, after a statement, or as keywords."""
    asked = [pair.second for pair in chance.sample(pairs, 6000)]
    asked += [text for text, label, _ in written("questions") if label != "other" and not may_be_foreign(text)]
    joins = [" and ", ", and ", ", ", " also "]
    found = [
        *asked,
        *(chance.choice(asked).rstrip("?") + chance.choice(joins) + chance.choice(asked) for _ in range(1500)),
        *(f"{chance.choice(pairs).first}, {chance.choice(asked)}" for _ in range(1000)),
        *(" ".join([word for word in tokens(text) if word not in STOP_WORDS][-3:]) for text in asked[:1000]),
    ]
    said = sorted({turn.text[start:end] for turn in turns for start, end in sentence_spans(turn.text)})
    found = [(text, "lookup") for text in found] + [(text, "other") for text in said if len(tokens(text)) > 3]
    counts = Counter(word for text, _ in found for word in set(tokens(text)))
    return [(intent.features(text, (), lambda word: counts[word] >= 40), label, WRITTEN) for text, label in found]


def generic_terms():
    """Those that are as much at home in questions on a whole period as in all others together."""
    counts = {True: Counter(), False: Counter()}
    for text, label, _ in written("questions"):
        undated = with_times_marked(text, find_periods(text, TODAY))
        counts[label in intent.LISTINGS].update(term_ids(undated))
    return sorted(term for term, count in counts[True].items() if count >= max(2, counts[False][term] / 4))


def fit(rows, strength, least):
    features, classes, weights = zip(*rows, strict=True)
    vectorizer = CountVectorizer(analyzer=list, min_df=least)
    matrix = vectorizer.fit_transform(features)
    return vectorizer, LogisticRegression(C=strength, max_iter=500).fit(matrix, classes, sample_weight=weights)


def train(classifier, rows, strength, keeps=lambda _: False, least=3, **more):
    held = [row for number, row in enumerate(rows) if number // 2 % 8 == 0 and row[2] == WRITTEN]
    vectorizer, model = fit([row for number, row in enumerate(rows) if number // 2 % 8], strength, least)
    print(classification_report([row[1] for row in held], model.predict(vectorizer.transform(row[0] for row in held))))
    vectorizer, model = fit(rows, strength, least)
    fitted = np.column_stack([model.intercept_, model.coef_])
    if len(fitted) == 1:  # of two classes, only the second has weights
        fitted = np.vstack([0 * fitted, fitted])
    bias, *hundredths = np.rint(fitted.T * 100).astype(int)
    weights = {BIAS: bias.tolist()} | {
        name: row.tolist()
        for name, row in zip(vectorizer.get_feature_names_out(), hundredths, strict=True)
        if np.ptp(row) >= 25 or keeps(name)
    }
    saved = json.dumps(
        {"classes": model.classes_.tolist(), "weights": weights, **more}, ensure_ascii=False, separators=",:"
    )
    classifier.path.write_text(saved + "\n", encoding="utf-8")


def main(folder):
    turns, chance = list(people_s_turns(folder)), random.Random(1)
    pairs = [pair for path in sorted(LABELS.glob("train/pairs-questions*")) for pair in labels.pairs(path, None)]
    train(dialogue_acts.MODEL, acts(turns, pairs, chance), 0.5)
    train(intent.MODEL, intents(turns, chance), 0.3, keeps=lambda name: " " not in name, generic_terms=generic_terms())
    train(intent.CATEGORY_MODEL, categories(turns, chance), 1.0, keeps=lambda name: " " not in name, least=2)
    train(intent.LOOKUP_MODEL, lookups(turns, pairs, chance), 0.1, keeps=lambda name: " " not in name, least=10)
    train(follow_ups.MODEL, subjects(turns, pairs, chance), 1.0, keeps=lambda name: " " not in name, least=2)


if __name__ == "__main__":
    main(*sys.argv[1:])
