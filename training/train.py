"""Train the fact model, and write it into the package.

python training/train.py DATA_FOLDER [--tune]
"""

import argparse
import functools
import random
import tempfile
import time
from itertools import chain
from pathlib import Path

import labels
import numpy as np
import onnx
import torch
import variation
from network import SHARED_LAYERS, Network, tokenizer_definition
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch.nn import functional

import examples
from remanent.facts.encoding import OUTPUTS, RELATIONS, Encoding, Feature, Output, words_of
from remanent.facts.model import WEIGHTS
from remanent.models import onnx_runtime
from remanent.records import CATEGORIES

LABELS = Path(__file__).parent / "labels"
EPOCHS, RATE, HEAD_RATE, WARM_UP = 5, 1.4e-4, 1e-3, 0.05
TOKENS_A_BATCH, TOPICS_A_BATCH = 1400, 48
PAIRS_SEEN, QUESTIONS_SEEN = 0.85, 0.6  # in each epoch
# The last pass is on the kinds of error that the epochs leave, among enough of the rest that none of it is forgotten.
MESSAGE_REPEATS, HARD_REPEATS, REST_SEEN, HARD_RATE = 5, 2, 0.4, 0.6
TUNED_SHARE = 0.7  # interpolated with the weights that it started from, a tuned model forgets less
_FLAGS = Output.CATEGORY  # the columns before it are each a yes or no


class Memoised:
    """A tokenizer that encodes each word once."""

    def __init__(self, tokenizer):
        self.encode = functools.cache(tokenizer.encode)


def padded(rows):
    longest = max(len(row.ids) for row in rows)
    ids, features = np.zeros((len(rows), longest), np.int64), np.zeros((len(rows), longest, len(Feature)), np.float32)
    for number, row in enumerate(rows):
        ids[number, : len(row.ids)], features[number, : len(row.ids)] = row.ids, row.features
    return torch.from_numpy(ids), torch.from_numpy(features)


def run(network, rows):
    ids, features = padded(rows)
    with torch.autocast("cpu", torch.bfloat16):
        logits, topics, _ = network(ids, features, ids > 0)
    return logits.float(), topics.float()


def message_item(encoding, message):
    """The row, and each word's targets. NaN stands where a column is not trained."""
    row = encoding.message(
        [each.word for each in message.words],
        question=message.question,
        opening=message.opening,
        role_play=message.follows_role_play,
    )
    targets = np.full((len(row.ids), _FLAGS + 1), np.nan, np.float32)
    words = [None, *message.words, None]
    for place, before, word, after in zip(row.places, words, words[1:], words[2:], strict=False):
        target, statement = targets[place], word.statement
        target[Output.INSIDE], target[Output.SPEAKER] = statement is not None, word.is_speaker
        if statement:
            target[Output.STARTS] = before is None or before.statement is not statement
            target[Output.ENDS] = after is None or after.statement is not statement
            target[Output.NAME] = word.name is not None
            target[Output.IMPORTANCE] = (statement.importance - 1) / 2
            target[Output.NEEDS_QUESTION] = statement.needs_question and bool(message.question)
            target[Output.CATEGORY] = CATEGORIES.index(statement.category)
            if word.name is not None:
                target[Output.STARTS_NAME] = before is None or before.name != word.name
    return row, (targets, message.role_play)


def message_loss(network, rows, targets):
    logits, _ = run(network, rows)
    wanted = torch.full((*logits.shape[:2], _FLAGS + 1), torch.nan)
    for number, (target, _) in enumerate(targets):
        wanted[number, : len(target)] = torch.from_numpy(target)
    known = ~wanted.isnan()
    flags = functional.binary_cross_entropy_with_logits(
        logits[..., :_FLAGS], wanted[..., :_FLAGS].nan_to_num(), reduction="none"
    )
    # A short message counts for as much as a sentence of a long one.
    lengths = known[..., Output.INSIDE].sum(1).clamp(min=1)
    weights = (lengths.clamp(max=16) ** -1.0)[:, None] / len(rows)
    columns = torch.tensor([1.5, 2, 2, 1.5, 0.5, 2, 1, 0.5])
    inside = known[..., Output.CATEGORY]
    categories = functional.cross_entropy(
        logits[..., Output.CATEGORY : Output.ROLE_PLAY][inside], wanted[..., _FLAGS][inside].long(), reduction="none"
    )
    plays = torch.tensor([float(plays) for _, plays in targets])
    return (
        ((flags * known[..., :_FLAGS]) @ columns * weights).sum()
        + 0.5 * (categories * weights.expand_as(inside)[inside]).sum()
        + functional.binary_cross_entropy_with_logits(logits[:, 0, Output.ROLE_PLAY], plays)
    )


def relation_loss(network, rows, targets):
    odds = run(network, rows)[0][:, 0, Output.RELATION : OUTPUTS].log_softmax(-1)
    allowed = torch.tensor([[relation in target for relation in RELATIONS] for target in targets])
    return -odds.masked_fill(~allowed, -torch.inf).logsumexp(-1).mean()


def answer_loss(network, rows, targets):
    wanted = torch.tensor([float("yes" in target) for target in targets])
    return functional.binary_cross_entropy_with_logits(run(network, rows)[0][:, 0, Output.ANSWERS], wanted)


def topic_loss(network, rows, later_rows):
    """Statements that bear on each other get close vectors, whose signs are the topic hash."""
    earlier, later = (functional.normalize(run(network, each)[1]) for each in (rows, later_rows))
    scores, matches = 16 * earlier @ later.T, torch.arange(len(rows))
    return (functional.cross_entropy(scores, matches) + functional.cross_entropy(scores.T, matches)) / 4


def batches(loss, items, chance):
    """Rows of like length go together, so that little is padding."""
    batch = []
    for item in sorted(items, key=lambda item: len(item[0].ids) + 3 * chance.random()):
        batch.append(item)
        if len(batch) * len(item[0].ids) >= TOKENS_A_BATCH or len(batch) == 64:
            yield loss, batch
            batch = []
    if batch:
        yield loss, batch


def epoch(data, encoding, chance, hard=None):
    def typed(text):
        return variation.retyped_text(text, chance)

    def pair_item(task, example):
        texts = example[:2] if task == Feature.RELATE else (example.second, example.first)
        return encoding.pair(task, *map(typed, texts)), example.labels

    messages, drawn = examples.varied_messages(data.messages, chance), examples.drawn(chance)
    relations = chance.sample(data.relations, int(PAIRS_SEEN * len(data.relations))) + drawn.relations
    answers = chance.sample(data.answers, int(QUESTIONS_SEEN * len(data.answers))) + drawn.answers
    if hard:
        own = MESSAGE_REPEATS * list(chain(*hard.messages.values()))
        messages += [variation.retyped_message(each, chance) for each in own]
        relations, answers = (
            chance.sample(rest, int(REST_SEEN * len(rest))) + HARD_REPEATS * added
            for rest, added in ((relations, hard.relations), (answers, hard.answers))
        )
    answers = [examples.by_name(each, chance) if chance.random() < 0.12 else each for each in answers]
    steps = [
        *batches(message_loss, [message_item(encoding, each) for each in messages], chance),
        *batches(relation_loss, [pair_item(Feature.RELATE, each) for each in relations], chance),
        *batches(answer_loss, [pair_item(Feature.ANSWER, each) for each in answers], chance),
    ]
    linked = [each for each in relations if "unrelated" not in each.labels]
    linked = list({each.first: each for each in chance.sample(linked, len(linked))}.values())
    topics = [(encoding.topic(typed(each.first)), encoding.topic(typed(each.second))) for each in linked]
    topics.sort(key=lambda rows: max(len(row.ids) for row in rows) + 8 * chance.random())
    steps += [(topic_loss, topics[start : start + TOPICS_A_BATCH]) for start in range(0, len(topics), TOPICS_A_BATCH)]
    chance.shuffle(steps)
    return steps


def embedder(network, encoding):
    @torch.no_grad()
    def embed(texts):
        return functional.normalize(run(network, [encoding.topic(words_of(text)) for text in texts])[1]).numpy()

    return embed


def train(network, data, hard, encoding, epochs, checkpoint):
    """A run that was stopped goes on from the last whole epoch in `checkpoint`."""
    new = [network.features, *network.head.parameters()]
    old = [each for each in network.parameters() if each.requires_grad and all(each is not other for other in new)]
    groups = [{"params": old, "peak": RATE}, {"params": new, "peak": HEAD_RATE}]
    optimiser, done = torch.optim.AdamW(groups, weight_decay=0.02, fused=True), 0
    if checkpoint and checkpoint.exists():
        done, weights, state = torch.load(checkpoint)
        network.load_state_dict(weights)
        optimiser.load_state_dict(state)
    network.train()
    for number in range(done, epochs + 1):
        started, losses, is_last = time.monotonic(), {}, number == epochs
        steps = epoch(data, encoding, random.Random(number), hard if is_last else None)
        for step, (loss, batch) in enumerate(steps):
            progress = step / len(steps) if is_last else (number + step / len(steps)) / epochs
            rate = min(progress / WARM_UP, (1 - progress) / (1 - WARM_UP)) * (HARD_RATE if is_last else 1)
            for group in optimiser.param_groups:
                group["lr"] = group["peak"] * rate
            value = loss(network, *zip(*batch, strict=True))
            value.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
            optimiser.zero_grad()
            losses.setdefault(loss.__name__, []).append(value.item())
        means = ", ".join(f"{name} {np.mean(values):.3f}" for name, values in sorted(losses.items()))
        print(f"epoch {number + 1}: {len(steps)} steps, {time.monotonic() - started:.0f} s, {means}", flush=True)
        if checkpoint:
            torch.save((number + 1, network.state_dict(), optimiser.state_dict()), checkpoint)


def write_quantised(network, sample, path, inputs, outputs, by_token):
    """As int8 ONNX. `by_token` names the inputs and outputs that have a row for each token."""
    with tempfile.TemporaryDirectory() as folder:
        whole = Path(folder, "float.onnx")
        torch.onnx.export(
            network.eval(),
            sample,
            whole,
            input_names=inputs,
            output_names=outputs,
            dynamic_axes={name: {1: "tokens"} for name in by_token},
            opset_version=17,
            dynamo=False,
        )
        layers = [
            node.name
            for node in onnx.load(whole).graph.node
            if node.name.startswith(("/layers", "/words", "/topic", "/head/head.0"))
        ]
        # Seven bits: on processors without VNNI, products of eight-bit weights overflow.
        quantize_dynamic(
            whole, path, per_channel=True, reduce_range=True, weight_type=QuantType.QInt8, nodes_to_quantize=layers
        )


def export(network, path):
    """With its tokenizer inside."""
    sample = torch.ones(1, 8, dtype=torch.int64), torch.zeros(1, 8, len(Feature))
    inputs = ["ids", "features"]
    write_quantised(network, sample, path, inputs, ["logits", "topic", "lower"], [*inputs, "logits", "lower"])
    model = onnx.load(path)
    onnx.helper.set_model_props(model, {"tokenizer": tokenizer_definition()})
    onnx.save(model, path)


def load_shipped(network):
    """The inverse of `export`. The layers that the journal's head shares are frozen, so that head stays valid."""
    graph = onnx.load(WEIGHTS).graph
    arrays = {each.name: onnx.numpy_helper.to_array(each) for each in graph.initializer}
    weights = network.state_dict() | {name.removesuffix(".1"): array for name, array in arrays.items()}
    for node in graph.node:
        if node.op_type in ("MatMul", "MatMulInteger") and (name := node.input[1]) in arrays:
            scale = arrays[name.replace("_quantized", "_scale")] if name.endswith("_quantized") else 1
            layer = ".".join(node.name.split("/")[1:-1]).replace("head.head", "head")
            weights[f"{layer}.weight"] = (arrays[name] * scale).T
    network.load_state_dict({name: torch.tensor(np.asarray(weights[name])) for name in network.state_dict()})
    for frozen in (network.features, network.norm, network.layers[:SHARED_LAYERS]):
        frozen.requires_grad_(False)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    parser.add_argument("--epochs", type=int, default=EPOCHS)
    parser.add_argument("--share", type=float, default=1.0, help="Use only this share of the labels")
    parser.add_argument("--checkpoint", type=Path)
    parser.add_argument("--tune", action="store_true", help="Only repeat the last pass, from the shipped weights")
    options = parser.parse_args()
    torch.manual_seed(0)
    network, encoding = Network().eval(), Encoding(Memoised(onnx_runtime.tokenizer(tokenizer_definition())))
    sources = labels.Sources(options.folder)
    if options.tune:
        load_shipped(network)
    start = {name: weight.clone() for name, weight in network.state_dict().items()}

    def is_wanted(_, group):
        return not examples.is_held_out(group) and random.Random(group).random() < options.share

    def load(split):
        data = examples.load(sorted((LABELS / split).iterdir()), sources, embedder(network, encoding), is_wanted)
        messages, pairs, questions = sum(map(len, data.messages.values())), len(data.relations), len(data.answers)
        print(f"{split}: {messages:,} messages, {pairs:,} pairs of statements, {questions:,} of questions", flush=True)
        return data

    train(network, load("train"), load("hard"), encoding, 0 if options.tune else options.epochs, options.checkpoint)
    if options.tune:
        network.load_state_dict(
            {name: start[name].lerp(end, TUNED_SHARE) for name, end in network.state_dict().items()}
        )
    export(network, options.out)


if __name__ == "__main__":
    main()
