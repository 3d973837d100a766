"""Find or fetch the default model's files, and check them by hash."""

import hashlib
from contextlib import suppress
from pathlib import Path

from remanent.errors import ModelUnavailable
from remanent.models import hub
from remanent.private_files import written_whole

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
MODEL_FILE = "onnx/model_quantized.onnx"
TOKENIZER_FILE = "tokenizer.json"
SHA256 = {
    MODEL_FILE: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    TOKENIZER_FILE: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
}
_REMEDY = (
    f"Put {MODEL_FILE} and {TOKENIZER_FILE} from huggingface.co/{REPOSITORY} in a folder, "
    "and set REMANENT_MODEL_DIR to it."
)


def read(name: str, folder: Path | None = None) -> bytes:
    """One of the model's files: from the folder that the user chose, else from our cache, filled on first use."""
    if folder:
        return _read_checked(name, _inside(folder, name))
    cached = hub.cache_folder(REVISION) / Path(name).name
    try:
        return _read_checked(name, cached)
    except ModelUnavailable:
        return _fetch(name, cached)


def _inside(folder: Path, name: str) -> Path:
    flat = folder / Path(name).name
    return flat if flat.exists() else folder / name


def _read_checked(name: str, path: Path) -> bytes:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise hub.unreadable(path, error, _REMEDY) from error
    if hashlib.sha256(content).hexdigest() != SHA256[name]:
        raise hub.damaged(path, _REMEDY)
    return content


def _fetch(name: str, cached: Path) -> bytes:
    content = _read_checked(name, hub.download(REPOSITORY, REVISION, name, _REMEDY))
    # With a copy of our own, later processes need neither the hub's client, which is slow to import, nor a network.
    with suppress(OSError):  # in a read-only home, the hub's own cache serves the next process
        cached.parent.mkdir(parents=True, exist_ok=True)
        with written_whole(cached, mode=0o666) as file:
            file.write(content)
    return content
