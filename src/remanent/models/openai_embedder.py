"""Any server that speaks OpenAI's embeddings API."""

from collections.abc import Sequence

from remanent.errors import ModelError, ModelUnavailable
from remanent.forking import PerProcess
from remanent.models.embedder import Embedding, plain_embeddings
from remanent.models.endpoints import Endpoint, openai_client

_BATCH = 128
_TIMEOUT_SECONDS = 30.0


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
