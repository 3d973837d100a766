"""Score each head of a model on the labels that training leaves out, for the learning curve and the thresholds.

python training/score.py DATA_FOLDER [MODEL.onnx]
"""

import argparse
from pathlib import Path

import labels
import numpy as np

import examples
from remanent.facts import model, neighbours, relation
from remanent.facts.extraction import WORTH_KEEPING, Message, extract
from remanent.reasoning.answering import ANSWERING
from remanent.text.splitting import sentence_spans

LABELS = Path(__file__).parent / "labels"


def signs(texts):
    topics = [np.frombuffer(bytes.fromhex(topic), np.uint8) for topic in model.fact_model().topics(texts)]
    return np.unpackbits(np.array(topics), axis=1) * 2.0 - 1


def auc(positives, negatives):
    return np.mean(np.sort(negatives).searchsorted(positives)) / len(negatives)


def sentence_f1(turns, threshold):
    outcomes = []
    for turn, (found, _) in zip(turns, extract([Message(turn.text) for turn in turns], threshold), strict=True):
        outcomes += [
            [any(start < each.span[1] and each.span[0] < end for each in side) for side in (turn.statements, found)]
            for start, end in sentence_spans(turn.text)
        ]
    gold, kept = np.array(outcomes).T
    right = (gold & kept).sum()
    return f"{2 * right / (gold.sum() + kept.sum()):.3f} (precision {right / kept.sum():.2f})"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("model", nargs="?", type=Path, default=model.WEIGHTS)
    options = parser.parse_args()
    model.WEIGHTS, sources = options.model, labels.Sources(options.folder)
    train, dev = (sorted((LABELS / split).iterdir()) for split in ("train", "dev"))

    for name, paths in [("held out", train), *((path.stem, [path]) for path in dev)]:
        turns = [
            turn
            for path in paths
            if not path.name.startswith(("pairs", "cases"))
            for conversation in labels.conversations(path, sources)
            if path in dev or examples.is_held_out(f"{path.stem} {conversation.name}")
            for turn in conversation.turns
            if turn.speaker != "assistant" and not turn.role_play
        ]
        print(
            f"sentence F1, {name}:", ", ".join(f"{sentence_f1(turns, each)} at {each}" for each in (WORTH_KEEPING, 0.5))
        )

    data = examples.load(train + dev, sources, signs, lambda path, group: path in dev or examples.is_held_out(group))
    judged = model.fact_model().relations([pair[:2] for pair in data.relations])
    changed = np.array([each["replaces"] + each["ends"] for each in judged])
    is_change = np.array([pair.labels[0] in examples.CHANGES for pair in data.relations])
    yes, no = changed[is_change], changed[~is_change]
    print(f"changes: AUC {auc(yes, no):.3f} on {len(yes)} and {len(no)} pairs; found and wrongly found:", end=" ")
    print(", ".join(f"{(yes >= at).mean():.1%} and {(no >= at).mean():.1%} at {at}" for at in (0.5, relation.CLOSING)))
    earlier, later = (signs([pair[side] for pair in data.relations])[is_change] for side in (0, 1))
    print(f"changes whose topic hashes are near: {((earlier != later).sum(1) <= neighbours.FARTHEST).mean():.1%}")

    scores = np.array([model.fact_model().answers(pair.second, [pair.first])[0] for pair in data.answers])
    is_answer = np.array([pair.labels == ("yes",) for pair in data.answers])
    yes, no = scores[is_answer], scores[~is_answer]
    print(f"answers: AUC {auc(yes, no):.3f} on {len(yes)} and {len(no)} pairs; found and wrongly found:", end=" ")
    print(f"{(yes >= ANSWERING).mean():.1%} and {(no >= ANSWERING).mean():.1%} at {ANSWERING}")


if __name__ == "__main__":
    main()
