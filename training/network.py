"""The fact model in PyTorch: a MiniLM-L6 encoder, with extra input features and our heads."""

import json
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import nn
from torch.nn import functional

from remanent.facts.encoding import OUTPUTS, Feature
from remanent.search.index.tags import TOPIC_BITS

BASE, REVISION = "sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
RERANKER, RERANKER_REVISION = "cross-encoder/ms-marco-MiniLM-L6-v2", "233902d25c440f23af6f7d6e94d2946bac0bee0a"
WIDTH, HEADS, LAYERS, LONGEST, DROPOUT = 384, 12, 6, 400, 0.1
SHARED_LAYERS = 2


def tokenizer_definition():
    text = Path(hf_hub_download(BASE, "tokenizer.json", revision=REVISION)).read_text(encoding="utf-8")
    return json.dumps(json.loads(text), separators=(",", ":"))


def _pretrained():
    """The mean of an embedder and a reranker that were tuned from one encoder. It learns every task faster."""
    embedder = load_file(hf_hub_download(BASE, "model.safetensors", revision=REVISION))
    reranker = load_file(hf_hub_download(RERANKER, "model.safetensors", revision=RERANKER_REVISION))
    return {name: (weight + reranker[f"bert.{name}"]) / 2 for name, weight in embedder.items()}


def _linear(weights, *names):
    """One layer that does the work of the named ones side by side."""
    weight, bias = (torch.cat([weights[f"{name}.{part}"] for name in names]) for part in ("weight", "bias"))
    layer = nn.Linear(weight.shape[1], weight.shape[0])
    layer.load_state_dict({"weight": weight, "bias": bias})
    return layer


def _norm(weights, name):
    layer = nn.LayerNorm(WIDTH, eps=1e-12)
    layer.load_state_dict({part: weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias")})
    return layer


def _dropped(states, is_training):
    """Dropout with one mask for a whole row's tokens, as drawing random numbers is slow on a CPU."""
    if not is_training:
        return states
    return states * functional.dropout(states.new_ones(states.shape[0], 1, WIDTH), DROPOUT)


class Layer(nn.Module):
    def __init__(self, weights, name):
        super().__init__()
        self.attend = _linear(weights, *(f"{name}.attention.self.{part}" for part in ("query", "key", "value")))
        self.mix = _linear(weights, f"{name}.attention.output.dense")
        self.widen = _linear(weights, f"{name}.intermediate.dense")
        self.narrow = _linear(weights, f"{name}.output.dense")
        self.first_norm, self.second_norm = _norm(weights, f"{name}.attention.output"), _norm(weights, f"{name}.output")

    def forward(self, states, mask):
        rows = states.shape[0]
        query, key, value = self.attend(states).view(rows, -1, 3, HEADS, WIDTH // HEADS).permute(2, 0, 3, 1, 4)
        attended = functional.scaled_dot_product_attention(query, key, value, attn_mask=mask)
        attended = self.mix(attended.transpose(1, 2).reshape(rows, -1, WIDTH))
        states = self.first_norm(states + _dropped(attended, self.training))
        return self.second_norm(states + _dropped(self.narrow(functional.gelu(self.widen(states))), self.training))


class Network(nn.Module):
    def __init__(self):
        super().__init__()
        weights = _pretrained()
        segments = weights["embeddings.token_type_embeddings.weight"]
        # Frozen, so that the words that training never sees stay comparable with those that it does.
        self.words = nn.Embedding.from_pretrained(weights["embeddings.word_embeddings.weight"])
        self.register_buffer("positions", weights["embeddings.position_embeddings.weight"][:LONGEST] + segments[0])
        self.features = nn.Parameter(torch.zeros(len(Feature), WIDTH))
        self.features.data[Feature.SECOND_TEXT] = segments[1] - segments[0]
        self.norm = _norm(weights, "embeddings")
        self.layers = nn.ModuleList(Layer(weights, f"encoder.layer.{number}") for number in range(LAYERS))
        self.head = nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.GELU(), nn.Linear(WIDTH, OUTPUTS))
        self.topic = nn.Linear(WIDTH, TOPIC_BITS)
        nn.init.orthogonal_(self.topic.weight)
        nn.init.zeros_(self.topic.bias)

    def lower_states(self, ids, features, mask=None):
        """The tokens' vectors after the layers that the journal's head shares."""
        states = self.norm(self.words(ids) + self.positions[: ids.shape[1]] + features @ self.features)
        for layer in self.layers[:SHARED_LAYERS]:
            states = layer(states, None if mask is None else mask[:, None, None])
        return states

    def forward(self, ids, features, mask=None):
        """Each token's logits, the text's topic vector, and `lower_states`. A batch needs a mask for its padding."""
        states = lower = self.lower_states(ids, features, mask)
        for layer in self.layers[SHARED_LAYERS:]:
            states = layer(states, None if mask is None else mask[:, None, None])
        pooled = states.mean(1) if mask is None else (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
        return self.head(states), self.topic(pooled), lower
