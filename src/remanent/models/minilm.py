"""The default embedder: all-MiniLM-L6-v2, int8, on ONNX Runtime."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Protocol

import numpy as np

from remanent.forking import PerProcess
from remanent.models import hub, minilm_files, onnx_runtime
from remanent.models.embedder import Embedding, Floats, by_word

_WINDOW = 254  # tokens between the two markers: the length that the model was trained for
_START, _END = 101, 102
_MAX_THREADS = 8


class Runtime(Protocol):
    def embed(self, text: str) -> Embedding: ...


class OnnxEmbedder:
    def __init__(self, load: Callable[[], Runtime]) -> None:
        self._runtime = PerProcess(load)

    def embed(self, texts: Sequence[str]) -> list[Embedding]:
        runtime = self._runtime.get()
        if len(texts) == 1:
            return [runtime.embed(texts[0])]
        # One text a run: int8 scales are chosen per batch, so batching would make a vector depend on its company.
        # Separate single-threaded runs also beat one run on several threads.
        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_THREADS)) as pool:
            return list(pool.map(runtime.embed, texts))


class MiniLM(OnnxEmbedder):
    name = hub.MINILM

    def __init__(self, folder: Path | None = None) -> None:
        super().__init__(lambda: _Runtime(folder))


class _Runtime:
    def __init__(self, folder: Path | None) -> None:
        self._session = onnx_runtime.session(minilm_files.read(minilm_files.MODEL_FILE, folder))
        self._tokenizer = onnx_runtime.tokenizer(minilm_files.read(minilm_files.TOKENIZER_FILE, folder).decode())

    def embed(self, text: str) -> Embedding:
        ids = self._tokenizer.encode(text, add_special_tokens=False).ids
        windows = [self._run(ids[start : start + _WINDOW]) for start in range(0, len(ids) or 1, _WINDOW)]
        pieces = list(map(self._tokenizer.id_to_token, ids))
        return by_word(
            pooled=np.concatenate(windows).mean(axis=0),
            tokens=[piece.removeprefix("##") for piece in pieces],
            starts_word=[not piece.startswith("##") for piece in pieces],
            vectors=np.concatenate([window[1:-1] for window in windows]),
        )

    def _run(self, ids: list[int]) -> Floats:
        row = np.array([[_START, *ids, _END]], dtype=np.int64)
        feed = {"input_ids": row, "attention_mask": np.ones_like(row), "token_type_ids": np.zeros_like(row)}
        vectors: Floats = self._session.run(None, feed)[0][0]
        return vectors
