"""Turn what a user gives as `embedder` into a name, and a name into a model."""

import functools
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from remanent.errors import InvalidInput, ModelUnavailable
from remanent.models.hub import MINILM, MULTILINGUAL

if TYPE_CHECKING:
    from remanent.models.encoder import Encoder

_SENTENCE_TRANSFORMERS, _OPENAI = "sentence-transformers:", "openai:"


def embedder_name(choice: Any) -> str:
    """The name that a store keeps. It loads no model."""
    if isinstance(choice, str) and can_load(choice):
        return choice
    if isinstance(choice, str | os.PathLike) and (folder := Path(choice).expanduser()).is_dir():
        has_modules = (folder / "modules.json").exists()
        return f"{_SENTENCE_TRANSFORMERS}{folder.resolve()}" if has_modules else MINILM
    if isinstance(getattr(choice, "name", None), str) and callable(getattr(choice, "embed", None)):
        return str(choice.name)
    raise InvalidInput(
        f'{choice!r} is not an embedder. Give "{MINILM}", "{MULTILINGUAL}", a model\'s folder, '
        f'"{_SENTENCE_TRANSFORMERS}NAME", "{_OPENAI}MODEL", '
        f'"{_OPENAI}MODEL@URL", or an object with a `name` and an `embed(texts)` method.'
    )


def can_load(name: str) -> bool:
    """Whether the name is enough to load the model: it isn't for a caller's own object."""
    return name in (MINILM, MULTILINGUAL) or _names_a_model(name)


def encoder_for(choice: Any) -> "Encoder":
    if isinstance(choice, str) and can_load(choice):
        return _shared_encoder(choice, os.environ.get("REMANENT_MODEL_DIR"))
    from remanent.models.encoder import Encoder

    if not isinstance(choice, str | os.PathLike):
        from remanent.models.embedder import CustomEmbedder

        return Encoder(CustomEmbedder(choice))
    if not Path(choice).expanduser().is_dir():
        raise ModelUnavailable(f"This store is indexed with {choice!r}. Pass that object as `embedder`, or reindex.")
    return _shared_encoder(embedder_name(choice), os.fspath(choice))


def _names_a_model(name: str) -> bool:
    return name.startswith((_SENTENCE_TRANSFORMERS, _OPENAI)) and not name.endswith(":")


@functools.cache
def _shared_encoder(name: str, folder: str | None) -> "Encoder":
    """Every store in a process uses one copy of a model."""
    from remanent.models.encoder import Encoder

    if name.startswith(_SENTENCE_TRANSFORMERS):
        from remanent.models.other_embedders import SentenceTransformerEmbedder

        return Encoder(SentenceTransformerEmbedder(name))
    if name.startswith(_OPENAI):
        from remanent.models.other_embedders import OpenAIEmbedder

        return Encoder(OpenAIEmbedder(name))
    path = Path(folder).expanduser() if folder else None
    if name == MULTILINGUAL:
        from remanent.models.multilingual import Multilingual

        return Encoder(model := Multilingual(path), model.prepare)
    from remanent.models.minilm import MiniLM

    return Encoder(MiniLM(path))
