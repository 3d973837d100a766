"""Where exports go and come from: a file, an fsspec URL, or Walrus."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any
from urllib.parse import urlsplit

from remanent.errors import MissingExtra, RemanentError, StoreError
from remanent.transfer import walrus


def is_url(place: str) -> bool:
    return "://" in place


def as_path(place: str) -> str:
    """A URL that names a file of this machine is that file."""
    return place.removeprefix("file://").removeprefix("local://")


def shown(place: str) -> str:
    """Without any credentials in it."""
    parts = urlsplit(place)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}" if is_url(place) else place


def upload(file: IO[bytes], url: str) -> tuple[str, int | None]:
    """Returns where it can be had, and on Walrus the epoch at which it expires."""
    file.seek(0)
    if url.startswith(walrus.SCHEME):
        blob_id, end_epoch = walrus.publish(url, file)
        return f"walrus+https://AGGREGATOR/{blob_id}", end_epoch
    with _remote(url, "wb") as remote:
        shutil.copyfileobj(file, remote)
    return shown(url), None


@contextmanager
def downloaded(url: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, Path(urlsplit(url).path).name.lstrip(".") or "download")
        with path.open("w+b") as file:
            if url.startswith(walrus.SCHEME):
                walrus.fetch(url, file)
            else:
                with _remote(url, "rb") as remote:
                    shutil.copyfileobj(remote, file)
        yield path


@contextmanager
def _remote(url: str, mode: str) -> Iterator[Any]:
    import fsspec

    try:
        with fsspec.open(url, mode, expand=False) as remote:
            yield remote
    except ImportError as error:
        raise MissingExtra.named("s3") if url.startswith("s3") else MissingExtra(str(error)) from error
    except RemanentError:
        raise
    except Exception as error:  # each file system raises its own SDK's errors
        raise StoreError(
            f"{shown(url)} can't be used ({type(error).__name__}). Check the URL and its credentials."
        ) from error
