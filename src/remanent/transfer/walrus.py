"""Keep a bundle on Walrus, through a publisher and an aggregator: as one blob, or in parts that one more lists."""

import json
import os
import re
from hashlib import sha256
from io import BytesIO
from typing import IO, Any, NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

import urllib3

from remanent.errors import InvalidInput, StoreError, Tampered

SCHEME = "walrus+"
PART_BYTES = 8 * 2**20  # a publisher takes 10 MiB by default
_MAX_EPOCHS, _MAX_BLOB = 53, 14 * 2**30
_OPTIONS = ("epochs", "permanent", "deletable", "send_object_to")
_LIST_START = b'{"remanent_parts"'
_BLOB_ID = r"[\w-]{1,100}"
_RETRIES = urllib3.Retry(4, status_forcelist=(429, 503, 504), backoff_factor=0.3, raise_on_status=False, redirect=0)


class Stored(NamedTuple):
    blob_id: str
    end_epoch: int
    """The first of its parts expires when this epoch begins."""


def publish(url: str, file: IO[bytes]) -> Stored:
    """`url` is walrus+https://PUBLISHER?epochs=N."""
    parts = urlsplit(url.removeprefix(SCHEME))
    options = {"epochs": "1"} | dict(parse_qsl(parts.query))
    if unknown := options.keys() - set(_OPTIONS):
        raise InvalidInput(f"A Walrus publisher's URL takes {', '.join(_OPTIONS)}, and not {min(unknown)!r}.")
    epochs = options["epochs"]
    if not epochs.isdecimal() or not 1 <= int(epochs) <= _MAX_EPOCHS:
        raise InvalidInput(f"Walrus keeps a blob for 1 to {_MAX_EPOCHS} epochs. Add ?epochs=N to the URL.")
    endpoint = f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/')}/v1/blobs?{urlencode(options)}"
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    if (token := os.environ.get("REMANENT_WALRUS_TOKEN")) or size <= PART_BYTES:  # a token is good for one request
        return _put(
            endpoint, file, {"Content-Length": str(size)} | ({"Authorization": f"Bearer {token}"} if token else {})
        )
    stored, listed = [], []
    while part := file.read(PART_BYTES):
        stored.append(_put(endpoint, part))
        listed.append({"blob": stored[-1].blob_id, "sha256": sha256(part).hexdigest()})
    stored.append(_put(endpoint, json.dumps({"remanent_parts": listed}).encode()))
    return Stored(stored[-1].blob_id, min(each.end_epoch for each in stored))


def fetch(url: str, file: IO[bytes]) -> None:
    """`url` is walrus+https://AGGREGATOR/BLOB_ID."""
    aggregator, _, blob_id = url.removeprefix(SCHEME).rpartition("/")
    base = f"{aggregator.removesuffix('/v1/blobs')}/v1/blobs"
    _get(base, blob_id, file)
    file.seek(0)
    if file.read(len(_LIST_START)) != _LIST_START:
        return
    try:
        file.seek(0)
        parts = [(part["blob"], part["sha256"]) for part in json.loads(file.read(PART_BYTES))["remanent_parts"]]
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise InvalidInput("That blob is not a Remanent bundle. Give the id that `export` printed.") from error
    file.truncate(file.seek(0))
    for part_id, digest in parts:
        _get(base, part_id, part := BytesIO())
        if sha256(part.getvalue()).hexdigest() != digest:
            raise Tampered("A part of the bundle is not what was stored. Try another aggregator.")
        file.write(part.getvalue())


def _put(endpoint: str, content: bytes | IO[bytes], headers: dict[str, str] | None = None) -> Stored:
    _request("PUT", endpoint, _RETRIES, reply := BytesIO(), body=content, headers=headers)
    try:
        answer = json.loads(reply.getvalue())
        if blob := answer.get("newlyCreated", {}).get("blobObject"):
            return Stored(str(blob["blobId"]), int(blob["storage"]["endEpoch"]))
        return Stored(str(answer["alreadyCertified"]["blobId"]), int(answer["alreadyCertified"]["endEpoch"]))
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise StoreError("The Walrus publisher did not certify the blob. Check its address and its funds.") from error


def _get(base: str, blob_id: object, into: IO[bytes]) -> None:
    if not isinstance(blob_id, str) or not re.fullmatch(_BLOB_ID, blob_id):
        raise InvalidInput("A bundle on Walrus is named as walrus+https://AGGREGATOR/BLOB_ID.")
    # A blob that was just written may take a moment to reach the aggregator.
    _request("GET", f"{base}/{blob_id}", _RETRIES.new(status_forcelist=(404, 429, 503, 504)), into)


def _request(method: str, url: str, retries: urllib3.Retry, into: IO[bytes], **options: Any) -> None:
    try:
        reply = urllib3.request(method, url, retries=retries, timeout=300, preload_content=False, **options)
        while reply.status == 200 and (chunk := reply.read(PART_BYTES)):
            if into.write(chunk) and into.tell() > (2 * PART_BYTES if isinstance(into, BytesIO) else _MAX_BLOB):
                raise StoreError("Walrus sent more than a blob can hold. Try another aggregator.")
    except urllib3.exceptions.HTTPError as error:
        raise StoreError(
            f"{urlsplit(url).hostname} can't be reached ({type(error).__name__}). Check the URL."
        ) from error
    if reply.status != 200:
        causes = {
            401: "set REMANENT_WALRUS_TOKEN to a token that has not been used",
            404: "the blob has expired, or the id is wrong",
            413: "it takes only smaller blobs",
        }
        raise StoreError(f"Walrus answered HTTP {reply.status}: {causes.get(reply.status, 'try again later')}.")
