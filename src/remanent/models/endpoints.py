"""Model names of the form PROVIDER:MODEL or PROVIDER:MODEL@URL."""

import os
import re
from typing import Any, NamedTuple

from remanent.errors import MissingExtra, ModelUnavailable

_KEYLESS = "none"  # local servers want no key, but the SDKs insist on one


class Endpoint(NamedTuple):
    model: str
    url: str | None

    @classmethod
    def named(cls, name: str) -> "Endpoint":
        model, *url = re.split(r"@(?=https?://)", name.partition(":")[2], maxsplit=1)
        return cls(model, url[0] if url else None)


def openai_client(endpoint: Endpoint, key_variable: str, *, timeout: float, retries: int) -> Any:
    """OPENAI_API_KEY goes only to OpenAI, or to OPENAI_BASE_URL: a model's URL may come from a copied store."""
    try:
        import openai
    except ImportError as error:
        raise MissingExtra.named("openai") from error
    key = os.environ.get(key_variable) or (None if endpoint.url else os.environ.get("OPENAI_API_KEY"))
    if not key and not (endpoint.url or os.environ.get("OPENAI_BASE_URL")):
        raise ModelUnavailable("OpenAI needs a key. Set OPENAI_API_KEY, or name a local server as openai:MODEL@URL.")
    return openai.OpenAI(base_url=endpoint.url, api_key=key or _KEYLESS, timeout=timeout, max_retries=retries)


def anthropic_client(endpoint: Endpoint, key_variable: str, *, timeout: float, retries: int) -> Any:
    try:
        import anthropic
    except ImportError as error:
        raise MissingExtra.named("anthropic") from error
    key = os.environ.get(key_variable) or (_KEYLESS if endpoint.url else os.environ.get("ANTHROPIC_API_KEY"))
    if not key:
        raise ModelUnavailable("Anthropic needs a key. Set ANTHROPIC_API_KEY.")
    return anthropic.Anthropic(base_url=endpoint.url, api_key=key, timeout=timeout, max_retries=retries)
