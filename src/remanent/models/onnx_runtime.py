"""Load an ONNX model and its tokenizer."""

import os
from collections.abc import Mapping
from typing import Any


def session(model: bytes | str, weights: Mapping[str, Any] = {}) -> Any:
    """A session on one thread: separate runs in parallel beat one run on several threads."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, when the library initialises
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    if weights:  # for a graph that has none of its own
        options.add_external_initializers(
            list(weights), list(map(onnxruntime.OrtValue.ortvalue_from_numpy, weights.values()))
        )
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def tokenizer(definition: str) -> Any:
    """A tokenizer that neither pads nor truncates."""
    from tokenizers import Tokenizer

    loaded: Any = Tokenizer.from_str(definition)
    if hasattr(loaded, "compile"):
        loaded.padding = loaded.truncation = None
        return loaded.compile()
    loaded.no_padding()  # tokenizers before 1.0, which transformers and Chroma require
    loaded.no_truncation()
    return loaded
