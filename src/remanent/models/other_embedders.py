"""The embedders other than the default: sentence-transformers, and any server with OpenAI's API."""

import os
import re
import threading
from collections.abc import Sequence
from typing import Any

from remanent.errors import MissingExtra, ModelError, ModelUnavailable
from remanent.forking import PerProcess
from remanent.models.embedder import Asymmetric, Embedding, by_word, plain_embeddings
from remanent.models.endpoints import Endpoint, openai_client

_LOCAL_BATCH = 16
_BATCH = 128
_TIMEOUT_SECONDS = 30.0
_E5 = re.compile(r"(?i)\be5-(?:small|base|large)(?!.*instruct)")


def _prefix(model: str, is_query: bool) -> str:
    """The e5 models were trained with these, and don't declare them."""
    return ("query: " if is_query else "passage: ") if _E5.search(model.partition("@")[0]) else ""


class SentenceTransformerEmbedder(Asymmetric):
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
        return self._encode(texts, is_query=False)

    def embed_query(self, text: str) -> Embedding:
        return self._encode([text], is_query=True)[0]

    def _encode(self, texts: Sequence[str], *, is_query: bool) -> list[Embedding]:
        model = self._model.get()
        declared = map(model.prompts.get, ["query"] if is_query else ["document", "passage", "corpus"])
        prompt = next(filter(None, declared), "") or _prefix(self.name, is_query)
        with self._running:
            outputs = (model.encode_query if is_query else model.encode_document)(
                list(texts), prompt=prompt or None, output_value=None, batch_size=_LOCAL_BATCH, show_progress_bar=False
            )
            skipped = len(model.tokenizer.tokenize(prompt.rstrip()))
            return [self._embedding(model.tokenizer, output, skipped) for output in outputs]

    def _embedding(self, tokenizer: Any, output: dict[str, Any], skipped: int) -> Embedding:
        """`skipped` is the number of tokens of the prompt."""
        pooled = output["sentence_embedding"].float().cpu().numpy()
        vectors = output.get("token_embeddings")
        if vectors is None or vectors.shape[-1] != len(pooled):
            return by_word(pooled, [], [], pooled)
        ids, special = output["input_ids"].tolist(), set(tokenizer.all_special_ids)
        kept = [place for place, id in enumerate(ids) if id not in special][skipped:]
        pieces = tokenizer.convert_ids_to_tokens([ids[place] for place in kept])
        # SentencePiece and byte-level tokenizers mark the start of a word; WordPiece marks its continuation.
        marks_starts = any(piece.startswith(("▁", "Ġ")) for piece in pieces)
        starts = [piece.startswith(("▁", "Ġ")) if marks_starts else not piece.startswith("##") for piece in pieces]
        tokens = [piece.lstrip("▁Ġ").removeprefix("##") for piece in pieces]
        return by_word(pooled, tokens, starts, vectors[kept].float().cpu().numpy())


class OpenAIEmbedder(Asymmetric):
    def __init__(self, name: str) -> None:
        self.name = name
        self._endpoint, self._batch = Endpoint.named(name), _BATCH
        self._client = PerProcess(
            lambda: openai_client(self._endpoint, "REMANENT_EMBEDDER_KEY", timeout=_TIMEOUT_SECONDS, retries=1)
        )

    def embed(self, texts: Sequence[str]) -> list[Embedding]:
        return self._in_batches([_prefix(self.name, False) + text for text in texts])

    def embed_query(self, text: str) -> Embedding:
        return self._ask([_prefix(self.name, True) + text])[0]

    def _in_batches(self, texts: Sequence[str]) -> list[Embedding]:
        """Servers take from 10 to 2,048 at a time. A batch that is refused, though its halves aren't, was too large."""
        done: list[Embedding] = []
        while batch := texts[len(done) : len(done) + self._batch]:
            try:
                done += self._ask(batch)
            except ModelError as error:
                if len(batch) == 1 or isinstance(error, ModelUnavailable):
                    raise
                half = (len(batch) + 1) // 2
                done += self._in_batches(batch[:half]) + self._in_batches(batch[half:])
                self._batch = min(self._batch, half)
        return done

    def _ask(self, texts: Sequence[str]) -> list[Embedding]:
        client = self._client.get()
        import openai

        try:
            reply = client.embeddings.create(model=self._endpoint.model, input=list(texts), encoding_format="float")
            vectors = [item.embedding for item in sorted(reply.data, key=lambda item: item.index)]
        except openai.OpenAIError as error:
            if (status := getattr(error, "status_code", 0)) in (400, 413, 422) or status >= 500:
                raise ModelError(f"The embedder {self.name!r} refused a text (HTTP {status}).") from error
            raise ModelUnavailable(
                f"The embedder {self.name!r} can't be used ({type(error).__name__}). Check its address, model and key."
            ) from error
        except (AttributeError, TypeError, ValueError) as error:
            raise ModelUnavailable(f"{self.name!r} did not answer with embeddings. Check its address.") from error
        return plain_embeddings(self.name, vectors, len(texts))
