"""Fetch the built-in models' files from Hugging Face."""

import os
from pathlib import Path

from remanent.errors import ModelUnavailable

MINILM, MULTILINGUAL = "minilm", "multilingual"
"""The built-in models' names."""


def cache_folder(revision: str) -> Path:
    import platformdirs

    return platformdirs.user_cache_path("remanent") / "models" / revision


def download(repository: str, revision: str, name: str, remedy: str) -> Path:
    """Into the hub's own cache. Its client shows a progress bar."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(repository, name, revision=revision, token=False))
    except Exception as error:  # the hub's client raises its transport's errors, which share no base
        raise ModelUnavailable(
            f"The embedding model could not be fetched ({type(error).__name__}). {remedy}"
        ) from error


def unreadable(path: Path, error: OSError, remedy: str) -> ModelUnavailable:
    return ModelUnavailable(f"The embedding model's file {path} can't be read ({error.strerror}). {remedy}")


def damaged(path: Path, remedy: str) -> ModelUnavailable:
    return ModelUnavailable(f"{path} is damaged or belongs to another model: its hash is wrong. {remedy}")
