"""Fit the weights with which the judge decides whether a new value replaces an old one.

python benchmarks/fit_rivalry.py locomo10.json longmemeval_s_tune.json.gz

Labelled cases give the pairs that do, and some that don't. Claims from unrelated cases and from the tuning
conversations give many more that don't, as a real store would.
"""

import argparse
import json
import random
from collections import defaultdict
from importlib import resources
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from haystacks import DATA, locomo, longmemeval, read_json
from scipy.optimize import minimize
from scipy.special import expit

from remanent.claims.claim import Claim
from remanent.claims.reading import statements
from remanent.claims.tags import bearing_keys
from remanent.claims.words import sense
from remanent.learn import rivalry
from remanent.learn.judge import Judge, rivals
from remanent.learn.overlap import subjects_of, telling
from remanent.learn.senses import Senses
from remanent.learn.vetoes import is_lost_in_talk, is_open_to_guessing
from remanent.models.choice import encoder_for

STRANGERS = 60
"""How many claims of other cases are set beside each claim."""
STRANGER_WEIGHT = 0.15
BORROWED_WEIGHT = 0.5
CONVERSATION_WEIGHT = 0.3
RECENT = 12
LOCOMO_CONVERSATIONS, LONGMEMEVAL_HAYSTACKS = 3, 50
"""The rest are left for counting wrong retirements in."""
COMPATIBLE_WEIGHT = 3
PENALTY = 1
FOLDS = 5


class Said(NamedTuple):
    claim: Claim
    text: str
    turn: int
    case: int


class Pair(NamedTuple):
    old: Claim
    new: Claim
    replaces: bool
    weight: float
    case: int


def said_in(case, number):
    return [
        Said(each.claim, " ".join(word.lower for word in each.clause.words if word not in each.left_out), turn, number)
        for turn, message in enumerate(sorted(case["turns"], key=lambda message: message["at"]))
        for each in statements(message["text"])
    ]


def labelled_pairs(case, said):
    def names(each, label):
        return any(word.lower() in each.text for word in case[label])

    for old in said:
        for new in (each for each in said if each.turn > old.turn):
            if names(old, "not_current") and names(new, "current"):
                yield Pair(old.claim, new.claim, True, 1, new.case)
            elif names(old, "current"):
                yield Pair(old.claim, new.claim, False, COMPATIBLE_WEIGHT, new.case)


def subject(claim):
    return {claim.attribute} if claim.attribute else set(map(sense, telling(claim))) | subjects_of(claim)


def stranger_pairs(said, labelled):
    """A claim that replaced one about some subject would replace another case's too. Lesser likeness is left out."""
    replaced = {id(pair.new): pair.old for pair in labelled if pair.replaces}
    chooser = random.Random(0)
    for new in said:
        known = subject(replaced.get(id(new.claim), new.claim))
        for old in chooser.sample(said, STRANGERS):
            if old.case == new.case or not bearing_keys(old.claim) & bearing_keys(new.claim, looking=True):
                continue
            if subject(old.claim).isdisjoint(known | subject(new.claim)):
                yield Pair(old.claim, new.claim, False, STRANGER_WEIGHT, new.case)
            elif id(new.claim) in replaced and subject(old.claim) == known:
                yield Pair(old.claim, new.claim, True, BORROWED_WEIGHT, new.case)


def conversation_pairs(haystack, number):
    """In real talk hardly any pair is a replacement, so all are taken not to be."""
    by_key = defaultdict(list)
    for turn in (turn for turn in haystack.turns if turn["speaker"] != "assistant"):
        claims = [each.claim for each in statements(turn["text"], turn["speaker"])]
        for new in claims:
            keys = sorted(bearing_keys(new, looking=True))
            for old in {id(old): old for key in keys for old in by_key[key][-RECENT:]}.values():
                yield Pair(old, new, False, CONVERSATION_WEIGHT, number)
        for new in claims:
            for key in bearing_keys(new):
                by_key[key].append(new)


def left_to_the_model(pairs, judge):
    for pair in pairs:
        both = rivals(pair.old, pair.new)
        both = both and tuple(map(judge.resolved, both))
        if both and is_open_to_guessing(*both) and not is_lost_in_talk(*both) and not judge.have_attributes(*both):
            yield pair._replace(old=both[0], new=both[1])


def fitted(signs, labels, weights):
    def loss(coefficients):
        logits = signs @ coefficients
        error = weights @ (np.logaddexp(0, logits) - labels * logits) + PENALTY * coefficients @ coefficients / 2
        return error, signs.T @ (weights * (expit(logits) - labels)) + PENALTY * coefficients

    return minimize(loss, np.zeros(signs.shape[1]), jac=True, method="L-BFGS-B").x


def fit(name, pairs, rows):
    """Prints how the model does on cases that it wasn't fitted on, and returns its weights."""
    signs = np.array([list(row.values()) for row in rows], float)
    labels, weights, cases = np.array([(pair.replaces, pair.weight, pair.case) for pair in pairs], float).T
    chances = np.zeros(len(pairs))
    for held in (cases % FOLDS == fold for fold in range(FOLDS)):
        chances[held] = expit(signs[held] @ fitted(signs[~held], labels[~held], weights[~held]))
    groups = {
        "rivals": weights == 1,
        "compatible": weights == COMPATIBLE_WEIGHT,
        "strangers": weights == STRANGER_WEIGHT,
        "in talk": weights == CONVERSATION_WEIGHT,
    }
    for group, members in groups.items():
        shares = ", ".join(f"{np.mean(chances[members] > least):.3f} over {least}" for least in (0.05, 0.2, 0.4, 0.9))
        print(f"{name}, {members.sum()} {group}: {shares}")
    return dict(zip(rows[0], fitted(signs, labels, weights).round(2).tolist(), strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locomo")
    parser.add_argument("longmemeval", help="Its tuning split")
    options = parser.parse_args()
    cases = read_json(DATA / "fact_cases_tune.json")
    conversations = [
        *islice(locomo(options.locomo, "tune"), LOCOMO_CONVERSATIONS),
        *islice(longmemeval(options.longmemeval), LONGMEMEVAL_HAYSTACKS),
    ]
    senses = Senses(encoder_for("minilm"))
    said = [said_in(case, number) for number, case in enumerate(cases)]
    pairs = [pair for case, each in zip(cases, said, strict=True) for pair in labelled_pairs(case, each)]
    pairs += stranger_pairs([each for case in said for each in case], list(pairs))
    pairs += [pair for number, haystack in enumerate(conversations) for pair in conversation_pairs(haystack, number)]
    pairs = list(left_to_the_model(pairs, Judge(senses)))
    in_words = [rivalry.signs_in_words(pair.old, pair.new) for pair in pairs]
    in_meaning = [rivalry.signs_in_meaning(pair.old, pair.new, senses) for pair in pairs]
    weights = {
        "words": fit("words", pairs, in_words),
        "meaning": fit(
            "meaning", pairs, [words | meaning for words, meaning in zip(in_words, in_meaning, strict=True)]
        ),
    }
    Path(resources.files("remanent.learn") / "rivalry.json").write_text(json.dumps(weights, indent=1) + "\n")


if __name__ == "__main__":
    main()
