"""Fit the ranking's weights on the tuning splits, and write them into the package.

python -m benchmarks quality fit DATA_FOLDER
"""

import json
import random
import sys
from dataclasses import dataclass, replace
from datetime import UTC, datetime

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks.common import diaries, haystacks, stores
from benchmarks.quality import languages, lived_in, rewritten
from remanent import clock
from remanent.jobs.embedding import centres_of
from remanent.models.encoder import centred
from remanent.search import question as questions
from remanent.search import relevance, shortlist, signals
from remanent.search import weights as fitted
from remanent.search.corpus_stats import corpus_stats_of
from remanent.store import queries
from remanent.store.vectors import PASSAGE_BITS
from remanent.text.dialogue_acts import Act, act_of
from remanent.text.words import term_ids

SHARES = {
    "locomo": 1.2,
    "longmemeval": 0.8,
    "observations": 0.25,
    "notes": 0.3,
    "mixed": 0.3,
    "small": 0.1,
    "listed": 0.15,
    "lookalikes": 0.2,
    "requests": 0.6,
    "counts": 0.3,
}
FOREIGN_SHARES = {"sample": 1.0, "notes": 0.6, "small": 0.15, "locomo": 0.8, "lookalikes": 0.1}
LIST_SHARES = {"locomo": 0.5, "longmemeval": 0.4, "counts": 1.0}
PEOPLE_SHARES = {"locomo": 2.0, "mixed": 0.3}
NEAR_SHRINKAGE = 0.03  # towards the general weights
FOR_LISTS = ("facts.category", "meaning.feedback")
SHRINKAGE = 0.02
HOPELESS = 0.02  # some labels are wrong or beyond any ranker; this caps how hard they pull
# The benchmarks have habits that users don't: their evidence is seldom the assistant's, and often opens a session.
# Left free, such priors would outweigh a perfect match. Every other signal of a match may only help.
BOUNDS = {
    "manner.assistant": (-1.5, 0),
    "manner.": (-1.5, 1.5),
    "sort.length": (-6, 0.2),
    "sort.": (-6, 6),
    "speaker.user": (0, 2.5),
    "user_asked": (0, 3),
    "speaker.assistant": (0, 4),
    "assistant_asked": (0, 3),
    "facts.stated": (-1, 1),
    "facts.importance": (0, 1.5),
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
    ("longmemeval", False): 3,
    ("small", True): 2,
    ("small", False): 1.5,
    ("locomo", False): 3,
    ("requests", True): 4,
    ("requests", False): 0.2,
    ("counts", True): 1.5,
    ("sample", True): 2,
    ("notes", True): 1.6,
    ("notes", False): 1.4,
    ("sample", False): 3,
    ("off-topic", False): 2.5,
}
RELEVANCE_BOUNDS = {"named_speaker": (0, 2), "whose": (-2, 0)}


@dataclass
class Sample:
    source: str
    category: str
    evidence: set
    turns: np.ndarray
    signals: dict
    found: signals.Candidates


def samples(source, store, haystack, asked, *, use_model, stage):
    """Run the product's own stages, and keep what they saw."""
    engine = store._scope.engine
    encoder = engine.encoder(store.space(haystack.name).status().embedder)
    centres = centres_of(engine.database, encoder)
    with engine.indexes.get().current(haystack.name) as (index, transaction, state):
        turn_of = {
            version.seq: version.record.metadata.get("turn", "")
            for version in queries.written(transaction, haystack.name, 0, state.head)
        }
        turns = np.array([turn_of.get(key >> PASSAGE_BITS, "") for key in index.column["key"].tolist()])
        for each in asked:
            now, names = datetime.fromisoformat(each.asked_at), questions.speakers_named(each.text, index)
            question = questions.parse(each.text, now.date(), names, in_foreign_space=corpus_stats_of(index).is_foreign)
            stats = corpus_stats_of(index, with_replies=question.intent == "said")
            allowed = stats.primary
            if each.spans:  # it was asked in the course of the diary
                allowed = allowed & (index.rows["at"] < clock.micros(now.replace(tzinfo=UTC)))
            query = centred(encoder.embed([question.for_model])[0], centres) if use_model else None
            found = shortlist.candidates(question, query, index, transaction, stats, allowed, 10)
            seen = signals.without_model(found)
            if stage == "survey":
                places = allowed
                seen = {name: values[places] for name, values in found.survey.signals.items()}
            elif stage == "sift":
                places, seen = found.places, seen | signals.estimated_meaning(found)
            elif query:
                found, seen = shortlist.finalists(found, seen, 10)
                places, seen = found.places, seen | signals.with_model(found, query, transaction)
            else:
                places = found.places
            yield Sample(source, each.category, each.evidence, turns[places], seen, found)


def fit_ranking(seen, leave_out=(), shares=SHARES, near=None):
    """Each piece of evidence should beat everything that isn't evidence: a softmax loss."""
    seen = [sample for sample in seen if sample.source in shares and sample.evidence & set(sample.turns)]
    names = sorted({name for sample in seen for name in sample.signals if not name.startswith(leave_out)})
    blocks = [np.array([s.signals.get(name, np.zeros(len(s.turns))) for name in names], np.float32).T for s in seen]
    matrix = np.concatenate([block - block.mean(axis=0) for block in blocks])
    scale = matrix.std(axis=0) + 0.02
    matrix /= scale
    sizes = np.array([len(block) for block in blocks])
    starts, asker = sizes.cumsum() - sizes, np.arange(len(seen)).repeat(sizes)
    counts = {source: sum(sample.source == source for sample in seen) for source in shares}
    piece, piece_asker, worth = np.full(len(matrix), -1), [], []
    for number, sample in enumerate(seen):
        for turn in sorted(sample.evidence & set(sample.turns)):
            piece[starts[number] + (sample.turns == turn).nonzero()[0]] = len(worth)
            piece_asker.append(number)
            worth.append(shares[sample.source] / counts[sample.source] / len(sample.evidence))
    right, worth = piece >= 0, np.array(worth)
    prior = np.array([(near or {}).get(name, 0) for name in names]) * scale
    shrinkage = NEAR_SHRINKAGE if near else SHRINKAGE

    def loss(weights):
        scores = (matrix @ weights.astype(np.float32)).astype(float)
        odds = np.exp(scores - np.maximum.reduceat(scores, starts)[asker])
        own = np.bincount(piece[right], odds[right]) + 1e-30
        total = own + np.bincount(asker, odds * ~right)[piece_asker]
        pull = worth * own / (own + HOPELESS * total)
        slope = odds * np.where(
            right, (pull / total - pull / own)[piece], np.bincount(piece_asker, pull / total)[asker]
        )
        value = -worth @ np.log(own / total + HOPELESS) + shrinkage * np.square(weights - prior).sum()
        return value, matrix.T @ slope.astype(np.float32) + 2 * shrinkage * (weights - prior)

    limits = [BOUNDS.get(name) or BOUNDS.get(name.partition(".")[0] + ".") or BOUNDS[""] for name in names]
    bounds = [(low * size, high and high * size) for (low, high), size in zip(limits, scale, strict=True)]
    return dict(zip(names, minimize(loss, np.zeros(len(names)), jac=True, bounds=bounds).x / scale, strict=True))


def fit_relevance(groups, model):
    """Logistic regression, weighted by group. Also returns each group's log odds."""
    rows, labels, worth = [], [], []
    for (source, is_on_topic), group in groups.items():
        for sample in group:
            weights = fitted.for_corpus(model, sample.found.stats.among_people)
            kept = {name: values for name, values in sample.signals.items() if name in weights}
            scores = sum(values * weights[name] for name, values in kept.items())
            rows.append(relevance.evidence(sample.found, kept, scores, relevance.bearing(kept)))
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


def general_questions():
    """What the people of the training diaries asked that says nothing of themselves."""
    diarists = diaries.labels.conversations(diaries.TRAINING / "labels/train/diaries-1.txt", None)
    said = [turn.text for each in diarists for turn in each.turns if turn.speaker == "user" and not turn.statements]
    asked = [text for text in said if act_of(text) == Act.ASKS and len(term_ids(text)) > 2]
    return [haystacks.Question(text, set(), "off-topic", "2026-01-15T12:00:00") for text in asked]


class Corpus:
    """Tuning haystacks by source, each in a store."""

    def __init__(self, data, label="", embedder=None):
        self.data, self.general = data, general_questions()
        self.stores = {source: stores.filled(f"{source}{label}-tune", each, embedder) for source, each in data.items()}

    def own_questions(self, **how):
        return [
            sample
            for source, each in self.data.items()
            for haystack in each
            for sample in samples(source, self.stores[source], haystack, haystack.questions, **how)
        ]

    def questions_of(self, other, source, each, **how):
        pool, chance = self.general, random.Random(1)
        pool = [question for haystack in self.data.get(other, ()) for question in haystack.questions] or pool
        store = self.stores[source]
        return [s for h in self.data[source] for s in samples(source, store, h, chance.sample(pool, each), **how)]


def english(folder):
    data = {source: haystacks.load(source, "tune", folder) for source in SHARES if source not in ("requests", "counts")}
    # Lived in: with the questions and their replies stored, and asked in both wordings.
    data["requests"] = [
        haystacks.Haystack(
            each.name,
            each.turns + list(lived_in.exchanges(each)),
            each.questions + [replace(question, text=question.earlier) for question in each.questions],
        )
        for each in diaries.requests("tune")
    ]
    data["counts"] = [
        replace(each, questions=[question for question in each.questions if question.category == "count"])
        for each in diaries.questions("tune")
    ]
    return Corpus(data)


def foreign(folder):
    """The translations, and some English, which a space in another language may hold too."""
    data = {source: haystacks.load(source, "tune", folder)[:2] for source in ("locomo", "lookalikes")}
    for language in rewritten.LANGUAGES:
        found = {name: languages.load(name, language, "tune", folder) for name in ("sample", "notes")}
        for source, each in (found | {"small": haystacks.small("tune", language)}).items():
            data.setdefault(source, []).extend(replace(one, name=f"{one.name} {language}") for one in each)
    return Corpus(data, "-multilingual", "multilingual")


def fit_rankings(weights, model, seen, **options):
    """For any text, and for talk between people."""
    weights[model] = fit_ranking(seen, **options)
    if options.get("shares") is not FOREIGN_SHARES:
        near = weights["tokens_among_people" if model == "list" else model]
        own = fit_ranking(seen, **options | {"shares": PEOPLE_SHARES, "near": near})
        weights[f"{model}_among_people"] = weights[model] | own


def fit_both(weights, model, seen, unrelated, **options):
    """A model's ranking, and its cut-off. `unrelated` has further samples that should get nothing, by source."""
    groups = {(source, False): each for source, each in unrelated.items()}
    for sample in seen:
        if sample.source in ("locomo", "longmemeval", "notes", "small", "requests", "counts", "sample"):
            source = "off-topic" if sample.category == "off-topic" and sample.source != "sample" else sample.source
            groups.setdefault((source, bool(sample.evidence)), []).append(sample)
    fit_rankings(weights, model, seen, **options)
    weights[f"relevance_{model}"], odds = fit_relevance(groups, model)
    right = (
        f"{source} {'kept' if on else 'rejected'} {np.mean((each >= 0) == on):.3f}"
        for (source, on), each in odds.items()
    )
    print(f"{model}: {', '.join(right)}", flush=True)


def main(folder):
    corpus, translated, weights = english(folder), foreign(folder), fitted.weights()
    for use_model, survey, models, foreign_model in (
        (False, "survey_words", {"words": ()}, "foreign_words"),
        (True, "survey", {"pooled": ("tokens.", *FOR_LISTS), "tokens": FOR_LISTS}, "multilingual"),
    ):
        fit_rankings(weights, survey, corpus.own_questions(use_model=use_model, stage="survey"))
        if use_model:
            fit_rankings(weights, "sift", corpus.own_questions(use_model=True, stage="sift"))
        how = {"use_model": use_model, "stage": "final"}
        seen = corpus.own_questions(**how)
        unrelated = {
            "locomo": corpus.questions_of("longmemeval", "locomo", 90, **how),
            "longmemeval": corpus.questions_of("locomo", "longmemeval", 5, **how),
            "requests": corpus.questions_of("general", "requests", 60, **how),
        }
        for model, leave_out in models.items():
            fit_both(weights, model, seen, unrelated, leave_out=leave_out)
        if use_model:
            lists = [sample for sample in seen if sample.found.question.intent == "list"]
            fit_rankings(weights, "list", lists, shares=LIST_SHARES, near=weights["tokens"])
        seen = [each for each in translated.own_questions(**how) if use_model or each.found.question.is_foreign]
        fit_both(
            weights,
            foreign_model,
            seen,
            {},
            leave_out=("facts.", "manner.first_person", *FOR_LISTS),
            shares=FOREIGN_SHARES,
        )
    rounded = {
        name: {key: round(float(value), 3) for key, value in each.items()} for name, each in sorted(weights.items())
    }
    fitted.FILE.write_text(json.dumps(rounded, indent=1) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
