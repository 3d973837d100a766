"""Write the ONNX graph of the multilingual embedder. It holds no weights: they are given when it is loaded.

python training/multilingual_graph.py

It is a twelve-layer BERT encoder. Its input is the tokens' word vectors, so that the table of 250,000 stays on disk.
Each weight matrix is quantised to int8 by nodes that ONNX Runtime folds once, as it loads the graph.
"""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from remanent.models.multilingual import GRAPH

LAYERS, WIDTH, HEADS, INNER, POSITIONS = 12, 384, 12, 1536, 512
LEVELS = 63  # seven bits: on processors without VNNI, products of eight-bit weights overflow


class Graph:
    def __init__(self):
        self.nodes, self.tensors = [], []

    def op(self, kind, *inputs, outputs=1, **attributes):
        names = [f"{len(self.nodes)}.{number}" for number in range(outputs)]
        self.nodes.append(helper.make_node(kind, inputs, names, **attributes))
        return names[0] if outputs == 1 else names

    def constant(self, value, dtype=np.float32):
        self.tensors.append(numpy_helper.from_array(np.array(value, dtype), f"c{len(self.tensors)}"))
        return self.tensors[-1].name

    def weight(self, name, *shape):
        tensor = TensorProto(name=name, dims=shape, data_type=TensorProto.FLOAT, data_location=TensorProto.EXTERNAL)
        tensor.external_data.add(key="location", value="model.safetensors")
        self.tensors.append(tensor)
        return name

    def norm(self, x, name):
        scale, shift = (self.weight(f"{name}.LayerNorm.{part}", WIDTH) for part in ("weight", "bias"))
        return self.op("LayerNormalization", x, scale, shift, epsilon=1e-12)

    def dense(self, x, name, inputs=WIDTH, outputs=WIDTH):
        matrix = self.op("Transpose", self.weight(f"{name}.weight", outputs, inputs))
        step = self.op("Div", self.op("ReduceMax", self.op("Abs", matrix), axes=[0], keepdims=0), self.constant(LEVELS))
        levels = self.op("Cast", self.op("Round", self.op("Div", matrix, step)), to=TensorProto.INT8)
        bias = self.weight(f"{name}.bias", outputs)
        return self.op("DynamicQuantizeMatMul", x, levels, step, "", bias, domain="com.microsoft")

    def heads(self, x, order):
        return self.op("Transpose", self.op("Reshape", x, self.constant([0, HEADS, -1], np.int64)), perm=order)

    def layer(self, x, name):
        query, key, value = (self.dense(x, f"{name}.attention.self.{part}") for part in ("query", "key", "value"))
        scores = self.op("MatMul", self.heads(query, [1, 0, 2]), self.heads(key, [1, 2, 0]))
        shares = self.op("Softmax", self.op("Mul", scores, self.constant((WIDTH / HEADS) ** -0.5)))
        mixed = self.op("Transpose", self.op("MatMul", shares, self.heads(value, [1, 0, 2])), perm=[1, 0, 2])
        mixed = self.op("Reshape", mixed, self.constant([0, -1], np.int64))
        x = self.norm(
            self.op("Add", x, self.dense(mixed, f"{name}.attention.output.dense")), f"{name}.attention.output"
        )
        inner = self.op("Gelu", self.dense(x, f"{name}.intermediate.dense", outputs=INNER), domain="com.microsoft")
        return self.norm(self.op("Add", x, self.dense(inner, f"{name}.output.dense", inputs=INNER)), f"{name}.output")


def main():
    graph = Graph()
    first, count = graph.constant([0], np.int64), graph.op("Shape", "words", end=1)
    positions = graph.op("Slice", graph.weight("embeddings.position_embeddings.weight", POSITIONS, WIDTH), first, count)
    segment = graph.op("Gather", graph.weight("embeddings.token_type_embeddings.weight", 2, WIDTH), first)
    x = graph.norm(graph.op("Add", graph.op("Add", "words", positions), segment), "embeddings")
    for number in range(LAYERS):
        x = graph.layer(x, f"encoder.layer.{number}")
    ends = [[helper.make_tensor_value_info(name, TensorProto.FLOAT, ["tokens", WIDTH])] for name in ("words", x)]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "multilingual", *ends, graph.tensors),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)],
        ir_version=8,
    )
    GRAPH.write_bytes(onnx.ModelProto.SerializeToString(model))


if __name__ == "__main__":
    main()
