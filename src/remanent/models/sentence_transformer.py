"""Any sentence-transformers model, by its name on the hub or its folder."""

import os
import threading
from collections.abc import Sequence
from typing import Any

from remanent.errors import MissingExtra, ModelUnavailable
from remanent.forking import PerProcess
from remanent.models.embedder import Embedding, by_word

_BATCH = 16


class SentenceTransformerEmbedder:
    def __init__(self, name: str) -> None:
        self.name = name
        self._model = PerProcess(self._load)
        self._running = threading.Lock()  # its tokenizer changes its own settings on each call

    def _load(self) -> Any:
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        try:
            from sentence_transformers import SentenceTransformer
        except ImportError as error:
            raise MissingExtra.named("sentence-transformers") from error
        model = self.name.partition(":")[2]
        failure: Exception | None = None
        for local_files_only in (True, False):  # the hub is asked only for a model that isn't here
            try:
                return SentenceTransformer(model, local_files_only=local_files_only)
            except Exception as error:  # loading raises the errors of half a dozen libraries
                failure = error
        raise ModelUnavailable(f"The model {model!r} could not be loaded ({failure}). Check its name.") from failure

    def embed(self, texts: Sequence[str]) -> list[Embedding]:
        model = self._model.get()
        with self._running:
            outputs = model.encode(list(texts), output_value=None, batch_size=_BATCH, show_progress_bar=False)
            return [self._embedding(model.tokenizer, output) for output in outputs]

    def _embedding(self, tokenizer: Any, output: dict[str, Any]) -> Embedding:
        pooled = output["sentence_embedding"].float().cpu().numpy()
        vectors = output.get("token_embeddings")
        if vectors is None or vectors.shape[-1] != len(pooled):
            return by_word(pooled, [], [], pooled)
        ids, special = output["input_ids"].tolist(), set(tokenizer.all_special_ids)
        kept = [place for place, id in enumerate(ids) if id not in special]
        pieces = tokenizer.convert_ids_to_tokens([ids[place] for place in kept])
        # SentencePiece and byte-level tokenizers mark the start of a word; WordPiece marks its continuation.
        marks_starts = any(piece.startswith(("▁", "Ġ")) for piece in pieces)
        starts = [piece.startswith(("▁", "Ġ")) if marks_starts else not piece.startswith("##") for piece in pieces]
        tokens = [piece.lstrip("▁Ġ").removeprefix("##") for piece in pieces]
        return by_word(pooled, tokens, starts, vectors[kept].float().cpu().numpy())
