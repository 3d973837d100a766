"""The systems that Remanent is compared with, each behind `add(turns)` and `search(question, k)`, which gives turn ids.

They run in an environment of their own (see docs/benchmarks.md). Each that
takes an embedder gets the same int8 MiniLM that Remanent uses; hybrid search is on wherever it exists.
"""

import os
import shutil
from pathlib import Path

os.environ |= {"ORT_DISABLE_TELEMETRY": "1", "MEM0_TELEMETRY": "False", "ANONYMIZED_TELEMETRY": "False"}
os.environ |= {"OPENAI_API_KEY": "unused", "OPENAI_BASE_URL": "http://127.0.0.1:9/v1"}
_MODEL = "Xenova/all-MiniLM-L6-v2"


def _document(turn):
    return f"{turn['speaker']}: {turn['text']}" if turn["speaker"] else turn["text"]


def _batches(turns, size=1000):
    return (turns[start : start + size] for start in range(0, len(turns), size))


class Embedder:
    def __init__(self):
        import onnxruntime
        from huggingface_hub import hf_hub_download
        from tokenizers import Tokenizer

        self._model = onnxruntime.InferenceSession(hf_hub_download(_MODEL, "onnx/model_quantized.onnx"))
        self._tokenizer = Tokenizer.from_file(hf_hub_download(_MODEL, "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(256)

    def embed(self, text, _action=None):
        import numpy as np

        ids = np.array([self._tokenizer.encode(text).ids])
        [tokens] = self._model.run(None, {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0})[
            0
        ]
        mean = tokens.mean(axis=0)
        return (mean / np.linalg.norm(mean)).tolist()

    def embed_batch(self, texts, _action=None):
        return list(map(self.embed, texts))


class Mem0:
    def __init__(self, folder):
        from bm25s.stopwords import STOPWORDS_EN_PLUS
        from fastembed.sparse.bm25 import Bm25

        self._open("qdrant", {"path": f"{folder}/qdrant", "on_disk": True}, f"{folder}/history.db")
        # Its own encoder would fetch stop words from the hub.
        offline = Bm25("Qdrant/bm25", specific_model_path=folder, stopwords=set(STOPWORDS_EN_PLUS))
        self._memory.vector_store._bm25_encoder = offline

    def _open(self, provider, config, history):
        import mem0

        store = {"provider": provider, "config": config | {"embedding_model_dims": 384}}
        self._memory = mem0.Memory.from_config({"vector_store": store, "history_db_path": history})
        self._memory.embedding_model = Embedder()

    def add(self, turns):
        for turn in turns:
            self._memory.add(_document(turn), user_id="user", metadata={"turn": turn["id"]}, infer=False)

    def search(self, question, k):
        results = self._memory.search(question, filters={"user_id": "user"}, top_k=k)["results"]
        return [result["metadata"]["turn"] for result in results]


class Mem0OnPostgres(Mem0):
    def __init__(self, url):
        self._open("pgvector", {"connection_string": url}, ":memory:")


class MemPalace:
    """It keeps its own embedder, Chroma's float32 copy of the same model."""

    def __init__(self, folder):
        from huggingface_hub import hf_hub_download
        from mempalace.palace import get_collection

        cache = Path("~/.cache/chroma/onnx_models/all-MiniLM-L6-v2/onnx").expanduser()
        cache.mkdir(parents=True, exist_ok=True)
        files = [
            "onnx/model.onnx",
            "vocab.txt",
            *(f"{name}.json" for name in ("config", "special_tokens_map", "tokenizer_config", "tokenizer")),
        ]
        for file in files:
            if not (target := cache / Path(file).name).exists():
                shutil.copyfile(hf_hub_download(_MODEL, file), target)
        self._folder, self._collection = folder, get_collection(folder)

    def add(self, turns):
        for batch in _batches(turns):
            ids = [turn["id"] for turn in batch]
            places = [{"wing": "wing", "room": "room", "source_file": id, "chunk_index": 0} for id in ids]
            self._collection.add(ids=ids, documents=list(map(_document, batch)), metadatas=places)

    def search(self, question, k):
        from mempalace.searcher import search_memories

        results = search_memories(question, self._folder, n_results=k, candidate_strategy="union", lang="en")["results"]
        return [result["source_file"] for result in results]


class Chroma:
    def __init__(self, folder):
        import chromadb

        self._embedder = Embedder()
        self._collection = chromadb.PersistentClient(folder).create_collection("memory", embedding_function=None)

    def add(self, turns):
        for batch in _batches(turns):
            documents = list(map(_document, batch))
            vectors = self._embedder.embed_batch(documents)
            self._collection.add(ids=[turn["id"] for turn in batch], documents=documents, embeddings=vectors)

    def search(self, question, k):
        return self._collection.query(query_embeddings=[self._embedder.embed(question)], n_results=k)["ids"][0]


class LangGraph:
    def __init__(self, folder):
        self._store = self._open(folder, {"dims": 384, "embed": Embedder().embed_batch, "fields": ["text"]})
        self._store.setup()

    def _open(self, folder, index):
        import pysqlite3  # a build that can load sqlite-vec
        from langgraph.store.sqlite import SqliteStore

        return SqliteStore(
            pysqlite3.connect(f"{folder}/store.db", isolation_level=None, check_same_thread=False), index=index
        )

    def add(self, turns):
        from langgraph.store.base import PutOp

        for batch in _batches(turns):
            self._store.batch([PutOp(("user",), turn["id"], {"text": _document(turn)}) for turn in batch])

    def search(self, question, k):
        return [item.key for item in self._store.search(("user",), query=question, limit=k)]


class LangGraphOnPostgres(LangGraph):
    def _open(self, url, index):
        import psycopg
        from langgraph.store.postgres import PostgresStore

        return PostgresStore(psycopg.connect(url, autocommit=True, row_factory=psycopg.rows.dict_row), index=index)


class Bm25:
    """Stemmed BM25, in memory."""

    def __init__(self, _folder):
        self._turns, self._index = [], None

    def _terms(self, texts):
        import bm25s
        import Stemmer

        return bm25s.tokenize(
            texts, stopwords="en_plus", stemmer=Stemmer.Stemmer("english"), return_ids=False, show_progress=False
        )

    def add(self, turns):
        self._turns += turns
        self._index = None

    def search(self, question, k):
        import bm25s

        if not self._index:
            self._index = bm25s.BM25()
            self._index.index(self._terms(list(map(_document, self._turns))), show_progress=False)
        [rows], _ = self._index.retrieve(self._terms([question]), k=min(k, len(self._turns)), show_progress=False)
        return [self._turns[row]["id"] for row in rows]


SYSTEMS = {
    "mem0": Mem0,
    "mem0-postgres": Mem0OnPostgres,
    "mempalace": MemPalace,
    "chroma": Chroma,
    "langgraph": LangGraph,
    "langgraph-postgres": LangGraphOnPostgres,
    "bm25": Bm25,
}
