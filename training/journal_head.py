"""Train the journal's head on the fact model, and write it into the package.

python training/journal_head.py DATA_FOLDER CHECKPOINT

CHECKPOINT is the one that `train.py --checkpoint` leaves. The shared layers don't change, so facts don't either.
"""

import copy
import random
import sys
import time
from collections import Counter

import labels
import sessions
import torch
from network import SHARED_LAYERS, WIDTH, Network, tokenizer_definition
from torch import nn
from torch.nn import functional
from train import LABELS, Memoised, batches, padded, write_quantised

from examples import is_held_out
from remanent.facts.encoding import RELATIONS, Encoding
from remanent.journal.selection.model import LEANS, RELATION, ROLES, WEIGHTS, Task, pair_row, statement_row
from remanent.journal.selection.statements import statements
from remanent.models import onnx_runtime

EPOCHS, RATE, HEAD_RATE, WARM_UP = 4, 2e-4, 1e-3, 0.06
GENERAL_TALK = 1200  # in each epoch


class Head(nn.Module):
    def __init__(self, network):
        super().__init__()
        self.tasks = nn.Embedding.from_pretrained(torch.randn(len(Task), WIDTH) * 0.05, freeze=False)
        self.layers = copy.deepcopy(network.layers[SHARED_LAYERS:])
        self.head = nn.Sequential(nn.Linear(2 * WIDTH, WIDTH), nn.GELU(), nn.Linear(WIDTH, RELATION + len(RELATIONS)))

    def forward(self, states, task, mask=None):
        states = states + self.tasks(task)[:, None]
        for layer in self.layers:
            states = layer(states, None if mask is None else mask[:, None, None])
        pooled = states.mean(1) if mask is None else (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
        return self.head(torch.cat([states[:, 0], pooled], 1))


def general_talk(folder):
    """An assistant's advice and explanations, which are nothing to a journal."""
    conversations = labels.Sources(folder).rows("longmemeval_s_tune").values()
    replies = [turn["content"] for turns in conversations for turn in turns[1:2] if turn["role"] == "assistant"]
    found = (each for reply in replies[:900] for each in statements(reply)[2:] if not each.text.endswith("?"))
    return [sessions.Labelled("general", "assistant", each, "none", False) for each in found]


def role_item(encoding, example, others, chance):
    """Users type loosely; and a statement that stands alone is the same after anything, or nothing."""
    statement, is_users = example.statement, example.speaker == "user"
    if is_users and chance.random() < 0.2:
        statement = statement._replace(text=statement.text.lower().rstrip("."))
    if not (example.leans or statement.is_item or example.role in ("none", "yes", "no")) and chance.random() < 0.4:
        statement = statement._replace(before=chance.choice(["", chance.choice(others).statement.text]))
    task = Task.USERS_STATEMENT if is_users else Task.AGENTS_STATEMENT
    return statement_row(encoding, statement), (task, ROLES.index(example.role), example.leans)


def pair_items(encoding, pairs, chance):
    """With some later lines crossed over to another earlier line of their group, which they don't bear on."""
    for number, pair in enumerate(pairs):
        yield pair_row(encoding, pair.first, pair.second), (Task.RELATE, RELATIONS.index(pair.label), False)
        other = pairs[number - chance.randrange(1, 20)]
        if chance.random() < 0.15 and other.first != pair.first:
            yield pair_row(encoding, other.first, pair.second), (Task.RELATE, RELATIONS.index("unrelated"), False)


def logits_of(network, head, rows, tasks):
    ids, features = padded(rows)
    with torch.autocast("cpu", torch.bfloat16):
        with torch.no_grad():
            states = network.lower_states(ids, features, ids > 0)
        return head(states, tasks, ids > 0).float()


def outcome(network, head, batch):
    """The loss, and for each row whether it is of a pair and whether it came out right."""
    rows, targets = zip(*batch, strict=True)
    tasks, wanted, leans = torch.tensor(targets).T
    logits, is_pair = logits_of(network, head, rows, tasks), tasks[0] == Task.RELATE
    own = logits[:, RELATION:] if is_pair else logits[:, :LEANS]
    loss = functional.cross_entropy(own, wanted, label_smoothing=0.03)
    if not is_pair:
        loss = loss + functional.binary_cross_entropy_with_logits(logits[:, LEANS], leans.float())
    return loss, [(bool(is_pair), right) for right in (own.argmax(1) == wanted).tolist()]


def main(folder, checkpoint):
    torch.manual_seed(0)
    network, encoding = Network().eval(), Encoding(Memoised(onnx_runtime.tokenizer(tokenizer_definition())))
    network.load_state_dict(torch.load(checkpoint)[1])
    head, chance, talk = Head(network), random.Random(0), general_talk(folder)
    paths = sorted((LABELS / "journal").iterdir())
    roles = [each for path in paths if not path.name.startswith("pairs") for each in sessions.read(path)]
    pairs = [each for path in paths if path.name.startswith("pairs") for each in labels.pairs(path, None)]

    def steps(held_out):
        own = [each for each in roles if is_held_out(each.session) == held_out]
        own += [] if held_out else chance.sample(talk, GENERAL_TALK)
        found = [
            *batches(None, [role_item(encoding, each, own, chance) for each in own], chance),
            *batches(
                None, list(pair_items(encoding, [p for p in pairs if is_held_out(p.group) == held_out], chance)), chance
            ),
        ]
        return [batch for _, batch in chance.sample(found, len(found))]

    groups = [
        {"params": list(head.layers.parameters()), "peak": RATE},
        {"params": [head.tasks.weight, *head.head.parameters()], "peak": HEAD_RATE},
    ]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.02, fused=True)
    for epoch in range(EPOCHS):
        started, epochs_steps = time.monotonic(), steps(held_out=False)
        head.train()
        for step, batch in enumerate(epochs_steps):
            progress = (epoch + step / len(epochs_steps)) / EPOCHS
            for group in optimiser.param_groups:
                group["lr"] = group["peak"] * min(progress / WARM_UP, (1 - progress) / (1 - WARM_UP))
            outcome(network, head, batch)[0].backward()
            nn.utils.clip_grad_norm_(head.parameters(), 1.0)
            optimiser.step()
            optimiser.zero_grad()
        with torch.no_grad():
            counts = Counter(each for batch in steps(held_out=True) for each in outcome(network, head.eval(), batch)[1])
        right = [counts[is_pair, True] / (counts[is_pair, True] + counts[is_pair, False]) for is_pair in (False, True)]
        print(f"{time.monotonic() - started:.0f} s; held out: roles {right[0]:.3f}, pairs {right[1]:.3f}")
    sample = torch.zeros(1, 8, WIDTH), torch.zeros(1, dtype=torch.int64)
    write_quantised(head, sample, WEIGHTS, ["states", "task"], ["logits"], by_token=["states"])


if __name__ == "__main__":
    main(*sys.argv[1:])
