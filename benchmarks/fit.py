"""Fit the ranking's weights on the tuning splits, and write them into the package.

python benchmarks/fit.py DATA_FOLDER
"""

import json
import random
import sys
from dataclasses import dataclass
from datetime import datetime

import haystacks
import numpy as np
import stores
from scipy.optimize import minimize
from scipy.special import expit

from remanent.jobs.embedding import centres_of
from remanent.models.encoder import centred
from remanent.search import question as questions
from remanent.search import relevance, shortlist, signals
from remanent.search import weights as fitted
from remanent.search.corpus_stats import corpus_stats_of
from remanent.store import queries
from remanent.store.vectors import PASSAGE_BITS

SHARES = {
    "locomo": 2.0,
    "longmemeval": 0.6,
    "observations": 0.25,
    "notes": 0.3,
    "mixed": 0.3,
    "small": 0.1,
    "listed": 0.15,
    "lookalikes": 0.2,
}
SHRINKAGE = 0.02
HOPELESS = 0.02  # some labels are wrong or beyond any ranker; this caps how hard they pull
# The benchmarks have habits that users don't: their evidence is seldom the assistant's, and often opens a session.
# Left free, such priors would outweigh a perfect match. Every other signal of a match may only help.
BOUNDS = {
    "manner.assistant": (-1.5, 0),
    "manner.": (-1.5, 1.5),
    "sort.": (-6, 6),
    "speaker.user": (0, 2.5),
    "user_asked": (0, 3),
    "speaker.assistant": (0, 4),
    "assistant_asked": (0, 3),
    "words.alone": (-6, 6),
    "own_alone": (-6, 6),
    # The survey must not lose an answer that only its neighbours point to.
    "before": (1.4, None),
    "two_before": (0.8, None),
    "": (0, None),
}
RELEVANCE_SHARES = {
    ("locomo", True): 2,
    ("longmemeval", True): 4,
    ("longmemeval", False): 1.5,
    ("small", True): 1.5,
    ("small", False): 1.5,
}
RELEVANCE_BOUNDS = {"named_speaker": (0, 2), "whose": (-2, 0)}


@dataclass
class Sample:
    source: str
    evidence: set
    turns: np.ndarray
    signals: dict
    found: signals.Candidates


def samples(source, store, haystack, asked, *, use_model, stage):
    """Run the product's own stages, and keep what they saw."""
    engine = store._scope.engine
    encoder = engine.encoder(engine.embedder_name())
    centres = centres_of(engine.database, encoder)
    with engine.indexes.get().current(haystack.name) as (index, transaction, state):
        turn_of = {
            version.seq: version.record.metadata.get("turn", "")
            for version in queries.written(transaction, haystack.name, 0, state.head)
        }
        turns = np.array([turn_of.get(key >> PASSAGE_BITS, "") for key in index.column["key"].tolist()])
        stats = corpus_stats_of(index)
        for each in asked:
            names = questions.speakers_named(each.text, index)
            question = questions.parse(each.text, datetime.fromisoformat(each.asked_at).date(), names)
            query = centred(encoder.embed([question.for_model])[0], centres) if use_model else None
            found = shortlist.candidates(question, query, index, transaction, stats, stats.searchable, 10)
            seen = signals.without_model(found)
            if stage == "survey":
                places = stats.searchable
                seen = {name: values[places] for name, values in found.survey.signals.items()}
            elif stage == "sift":
                places, seen = found.places, seen | signals.estimated_meaning(found)
            elif query:
                found, seen = shortlist.finalists(found, seen, 10)
                places, seen = found.places, seen | signals.with_model(found, query, transaction)
            else:
                places = found.places
            yield Sample(source, each.evidence, turns[places], seen, found)


def fit_ranking(seen, leave_out=()):
    """Each piece of evidence should beat everything that isn't evidence: a softmax loss."""
    seen = [sample for sample in seen if sample.evidence & set(sample.turns)]
    names = sorted({name for sample in seen for name in sample.signals if not name.startswith(leave_out)})
    blocks = [np.array([s.signals.get(name, np.zeros(len(s.turns))) for name in names], np.float32).T for s in seen]
    matrix = np.concatenate([block - block.mean(axis=0) for block in blocks])
    scale = matrix.std(axis=0) + 0.02
    matrix /= scale
    sizes = np.array([len(block) for block in blocks])
    starts, asker = sizes.cumsum() - sizes, np.arange(len(seen)).repeat(sizes)
    counts = {source: sum(sample.source == source for sample in seen) for source in SHARES}
    piece, piece_asker, worth = np.full(len(matrix), -1), [], []
    for number, sample in enumerate(seen):
        for turn in sorted(sample.evidence & set(sample.turns)):
            piece[starts[number] + (sample.turns == turn).nonzero()[0]] = len(worth)
            piece_asker.append(number)
            worth.append(SHARES[sample.source] / counts[sample.source] / len(sample.evidence))
    right, worth = piece >= 0, np.array(worth)

    def loss(weights):
        scores = (matrix @ weights.astype(np.float32)).astype(float)
        odds = np.exp(scores - np.maximum.reduceat(scores, starts)[asker])
        own = np.bincount(piece[right], odds[right]) + 1e-30
        total = own + np.bincount(asker, odds * ~right)[piece_asker]
        pull = worth * own / (own + HOPELESS * total)
        slope = odds * np.where(
            right, (pull / total - pull / own)[piece], np.bincount(piece_asker, pull / total)[asker]
        )
        value = -worth @ np.log(own / total + HOPELESS) + SHRINKAGE * weights @ weights
        return value, matrix.T @ slope.astype(np.float32) + 2 * SHRINKAGE * weights

    limits = [BOUNDS.get(name) or BOUNDS.get(name.partition(".")[0] + ".") or BOUNDS[""] for name in names]
    bounds = [(low * size, high and high * size) for (low, high), size in zip(limits, scale, strict=True)]
    return dict(zip(names, minimize(loss, np.zeros(len(names)), jac=True, bounds=bounds).x / scale, strict=True))


def fit_relevance(groups, weights):
    """Logistic regression, weighted by group. Also returns each group's log odds."""
    rows, labels, worth = [], [], []
    for (source, is_on_topic), group in groups.items():
        for sample in group:
            kept = {name: values for name, values in sample.signals.items() if name in weights}
            scores = sum(values * weights[name] for name, values in kept.items())
            rows.append(relevance.evidence(sample.found, kept, scores, relevance.bearing(sample.found, kept)))
            labels.append(is_on_topic)
            worth.append(RELEVANCE_SHARES.get((source, is_on_topic), 1) / len(group) / len(groups))
    names = sorted({name for row in rows for name in row})
    matrix, labels, worth = (
        np.array([[row.get(name, 0) for name in names] for row in rows]),
        np.array(labels),
        np.array(worth),
    )

    def loss(gate):
        odds = matrix @ gate
        value = worth @ np.logaddexp(0, np.where(labels, -odds, odds)) + 1e-4 * gate @ gate
        return value, matrix.T @ (worth * (expit(odds) - labels)) + 2e-4 * gate

    bounds = [RELEVANCE_BOUNDS.get(name, (None, None)) for name in names]
    gate = minimize(loss, np.zeros(len(names)), jac=True, bounds=bounds).x
    odds = np.split(matrix @ gate, np.cumsum([len(group) for group in groups.values()])[:-1])
    return dict(zip(names, gate, strict=True)), dict(zip(groups, odds, strict=True))


def main(folder):
    data = {source: haystacks.load(source, "tune", folder) for source in SHARES}
    filled = {source: stores.filled(f"{source}-tune", data[source]) for source in SHARES}
    weights = fitted.weights()

    def own_questions(**how):
        return [
            s for source in SHARES for h in data[source] for s in samples(source, filled[source], h, h.questions, **how)
        ]

    def foreign_questions(source, other, each, **how):
        pool, chance = [question for h in data[other] for question in h.questions], random.Random(1)
        return [s for h in data[source] for s in samples(source, filled[source], h, chance.sample(pool, each), **how)]

    for use_model, survey, models in (
        (False, "survey_words", {"words": ()}),
        (True, "survey", {"pooled": ("tokens.",), "tokens": ()}),
    ):
        weights[survey] = fit_ranking(own_questions(use_model=use_model, stage="survey"))
        if use_model:
            weights["sift"] = fit_ranking(own_questions(use_model=True, stage="sift"))
        how = {"use_model": use_model, "stage": "final"}
        seen = own_questions(**how)
        groups = {
            (source, True): [s for s in seen if s.source == source and s.evidence]
            for source in ("locomo", "longmemeval", "notes", "small")
        }
        groups["locomo", False] = foreign_questions("locomo", "longmemeval", 90, **how)
        groups["longmemeval", False] = foreign_questions("longmemeval", "locomo", 5, **how)
        groups["notes", False] = [s for s in seen if s.source == "notes" and not s.evidence]
        groups["small", False] = [s for s in seen if s.source == "small" and not s.evidence]
        for model, leave_out in models.items():
            weights[model] = fit_ranking(seen, leave_out)
            gate, odds = fit_relevance(groups, weights[model])
            weights[f"relevance_{model}"] = gate
            print(
                model,
                {
                    f"{source} {'kept' if on else 'rejected'}": round(float(np.mean((each >= 0) == on)), 3)
                    for (source, on), each in odds.items()
                },
            )
    rounded = {
        name: {key: round(float(value), 3) for key, value in each.items()} for name, each in sorted(weights.items())
    }
    fitted.FILE.write_text(json.dumps(rounded, indent=1) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
