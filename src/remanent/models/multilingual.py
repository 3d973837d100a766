"""The embedder for text that isn't English: paraphrase-multilingual-MiniLM-L12-v2, int8, on ONNX Runtime.

The package has only its graph, which `training/multilingual_graph.py` writes. The weights are fetched once.
"""

import hashlib
import json
import logging
import threading
from contextlib import suppress
from pathlib import Path

import numpy as np

from remanent.errors import ModelUnavailable
from remanent.forking import PerProcess
from remanent.models import hub, onnx_runtime
from remanent.models.embedder import Embedding, Floats, by_word
from remanent.models.minilm import OnnxEmbedder
from remanent.text.words import is_unspaced

GRAPH = Path(__file__).with_name("multilingual.onnx")
REPOSITORY = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
WEIGHTS, TOKENIZER = "model.safetensors", "tokenizer.json"
_SHA256 = {
    TOKENIZER: "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
    WEIGHTS: "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
}
_BYTES = {TOKENIZER: 9_081_518, WEIGHTS: 470_641_600}
_REMEDY = (
    f"Put {WEIGHTS} and {TOKENIZER} from huggingface.co/{REPOSITORY} in a folder named multilingual, "
    "and set REMANENT_MODEL_DIR to the folder that holds it."
)
_WORD_VECTORS = "embeddings.word_embeddings.weight"
_WINDOW = 126  # tokens between the two markers: the length that the model was trained for
_START, _END, _WORD_START = 0, 2, "▁"
_log = logging.getLogger("remanent")


class Multilingual(OnnxEmbedder):
    name = hub.MULTILINGUAL

    def __init__(self, folder: Path | None = None) -> None:
        self._own = folder / self.name if folder and (folder / self.name).is_dir() else None
        self._paths: dict[str, Path] = {}
        self._fetching = PerProcess(threading.Lock)
        super().__init__(self._load)

    def prepare(self) -> None:
        """Fetch the files if they aren't here, which may take minutes."""
        with self._fetching.get():
            if missing := self._missing():
                _log.warning("Fetching a model for languages other than English, once: %s, 480 MB.", REPOSITORY)
            for name in missing:
                self._paths[name] = fetched = _checked(hub.download(REPOSITORY, REVISION, name, _REMEDY), name)
                with suppress(OSError):  # the link spares later processes the hub's client, and the hash
                    (link := hub.cache_folder(REVISION) / name).parent.mkdir(parents=True, exist_ok=True)
                    link.unlink(missing_ok=True)
                    link.symlink_to(fetched.resolve())

    def _missing(self) -> list[str]:
        for name in _SHA256.keys() - self._paths.keys():
            if self._own:
                self._paths[name] = _checked(self._own / name, name)
            elif (link := hub.cache_folder(REVISION) / name).exists() and link.stat().st_size == _BYTES[name]:
                self._paths[name] = link
        return [name for name in _SHA256 if name not in self._paths]

    def _load(self) -> "_Runtime":
        if self._missing():  # no search waits for the download
            threading.Thread(target=self._prepare_quietly, name="remanent-download", daemon=True).start()
            raise ModelUnavailable("The model for languages other than English is still being fetched.")
        return _Runtime(self._paths)

    def _prepare_quietly(self) -> None:
        try:
            self.prepare()
        except ModelUnavailable as error:
            _log.warning("%s", error)


def _checked(path: Path, name: str) -> Path:
    try:
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise hub.unreadable(path, error, _REMEDY) from error
    if digest != _SHA256[name]:
        raise hub.damaged(path, _REMEDY)
    return path


class _Runtime:
    def __init__(self, paths: dict[str, Path]) -> None:
        weights = _tensors(paths[WEIGHTS])
        self._word_vectors = weights.pop(_WORD_VECTORS)
        used = {name: values for name, values in weights.items() if not name.startswith("pooler.")}
        self._session = onnx_runtime.session(GRAPH.read_bytes(), used)
        self._tokenizer = onnx_runtime.tokenizer(paths[TOKENIZER].read_text(encoding="utf-8"))

    def embed(self, text: str) -> Embedding:
        ids = self._tokenizer.encode(text, add_special_tokens=False).ids
        rows = ([_START, *ids[start : start + _WINDOW], _END] for start in range(0, len(ids) or 1, _WINDOW))
        windows = [self._session.run(None, {"words": self._word_vectors[row]})[0] for row in rows]
        pieces = list(map(self._tokenizer.id_to_token, ids))
        return by_word(
            pooled=np.concatenate(windows).mean(axis=0),
            tokens=[piece.removeprefix(_WORD_START) for piece in pieces],
            starts_word=[piece[0] == _WORD_START or is_unspaced(piece[0]) for piece in pieces],
            vectors=np.concatenate([window[1:-1] for window in windows]),
        )


def _tensors(path: Path) -> dict[str, Floats]:
    """Views of a safetensors file, mapped and not read: a text needs only a few of the 384 MB of word vectors."""
    content = np.asarray(np.memmap(path, mode="r"))
    start = 8 + int(content[:8].view("<u8")[0])
    return {
        name: content[start:][slice(*tensor["data_offsets"])].view("<f4").reshape(tensor["shape"])
        for name, tensor in json.loads(content[8:start].tobytes()).items()
        if tensor.get("dtype") == "F32"
    }
