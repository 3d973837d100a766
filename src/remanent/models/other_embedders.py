"""The embedders other than the default: sentence-transformers, and any server with OpenAI's API."""

import os
import threading
from collections.abc import Sequence
from typing import Any

from remanent.errors import MissingExtra, ModelError, ModelUnavailable
from remanent.forking import PerProcess
from remanent.models.embedder import Embedding, by_word, plain_embeddings
from remanent.models.endpoints import Endpoint, openai_client

_LOCAL_BATCH = 16
_BATCH = 128
_TIMEOUT_SECONDS = 30.0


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
            outputs = model.encode(list(texts), output_value=None, batch_size=_LOCAL_BATCH, show_progress_bar=False)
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


class OpenAIEmbedder:
    def __init__(self, name: str) -> None:
        self.name = name
        self._endpoint = Endpoint.named(name)
        self._client = PerProcess(
            lambda: openai_client(self._endpoint, "REMANENT_EMBEDDER_KEY", timeout=_TIMEOUT_SECONDS, retries=1)
        )

    def embed(self, texts: Sequence[str]) -> list[Embedding]:
        return [each for start in range(0, len(texts), _BATCH) for each in self._ask(texts[start : start + _BATCH])]

    def _ask(self, texts: Sequence[str]) -> list[Embedding]:
        client = self._client.get()
        import openai

        try:
            reply = client.embeddings.create(model=self._endpoint.model, input=list(texts), encoding_format="float")
            vectors = [item.embedding for item in sorted(reply.data, key=lambda item: item.index)]
        except (openai.BadRequestError, openai.UnprocessableEntityError, openai.InternalServerError) as error:
            raise ModelError(f"The embedder {self.name!r} refused a text (HTTP {error.status_code}).") from error
        except openai.OpenAIError as error:
            raise ModelUnavailable(
                f"The embedder {self.name!r} can't be used ({type(error).__name__}). Check its address, model and key."
            ) from error
        except (AttributeError, TypeError, ValueError) as error:
            raise ModelUnavailable(f"{self.name!r} did not answer with embeddings. Check its address.") from error
        return plain_embeddings(self.name, vectors, len(texts))
