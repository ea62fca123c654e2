"""Runs the layers of a BERT encoder in int8 on ONNX Runtime, straight from their weights and with no torch."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray
from safetensors.numpy import load_file

from chartsift.core.files import read_json
from chartsift.core.progress import progress

T = TypeVar("T")
Tensors = Mapping[str, NDArray[Any]]  # by their names in a Hugging Face model, without `bert.`
Floats = NDArray[np.float32]
WEIGHTS_FILE, WORD_EMBEDDINGS = "model.safetensors", "embeddings.word_embeddings.weight"
_LARGEST_WEIGHT = 63  # eight full bits would overflow the sums on a processor without VNNI
_ROWS_AT_ONCE = 32


def runs_in_int8(folder: Path, device: str) -> bool:
    """Tell whether a model runs here. On a GPU, and in an architecture other than BERT's, it runs in torch."""
    config = read_json(folder / "config.json")
    is_bert = config.get("model_type") == "bert" and config.get("hidden_act", "gelu") == "gelu"
    is_readable = (folder / WEIGHTS_FILE).exists() and "bfloat16" not in (
        config.get("dtype"),
        config.get("torch_dtype"),
    )
    return device == "cpu" and is_bert and is_readable


def quantized(matrix: NDArray[Any], largest: int = _LARGEST_WEIGHT) -> tuple[NDArray[np.int8], Floats]:
    """Return a matrix as small whole numbers, and the scale of each of its rows."""
    matrix = matrix.astype(np.float32)
    scales = np.abs(matrix).max(1).clip(1e-12) / largest
    return np.rint(matrix / scales[:, None]).astype(np.int8), scales


class Int8Encoder:
    """The encoder in a Hugging Face folder, with its classifier if it has one."""

    def __init__(self, folder: Path) -> None:
        self.config = read_json(folder / "config.json")
        tensors = {name.removeprefix("bert."): tensor for name, tensor in load_file(folder / WEIGHTS_FILE).items()}
        self.word_embeddings = tensors[WORD_EMBEDDINGS]
        places, types = (tensors[f"embeddings.{name}_embeddings.weight"] for name in ("position", "token_type"))
        self._places = places.astype(np.float32) + types[0]
        self._layers = Int8Layers(tensors, self.config)

    def __call__(self, ids: NDArray[np.int32]) -> list[Floats]:
        """Return the last states of one text's tokens, and then their probabilities under the classifier."""
        return self._layers(self.word_embeddings[ids] + self._places[: len(ids)])


class Int8Layers:
    """Some BERT layers, and a classifier on top with one softmax for each of `heads` columns.

    Activations are scaled for each call, and a call holds one text, so no result depends on another text.
    """

    def __init__(
        self, tensors: Tensors, config: Mapping[str, Any], heads: Sequence[slice] = (slice(0, 2**30),)
    ) -> None:
        import onnxruntime  # only a command that reads notes should pay for the import

        graph = _OnnxGraph(tensors, config)
        states = graph.normalized("embeddings", "input") if "embeddings.LayerNorm.weight" in tensors else "input"
        for layer in range(config["num_hidden_layers"]):
            states = graph.layer(f"encoder.layer.{layer}", states)
        outputs = [states, graph.classified(states, heads)] if "classifier.weight" in tensors else [states]
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # `in_threads` runs several texts at once, and so no thread waits by spinning
        # Its own fusion of the sum and the normalization is slower than the two apart.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        self._session = onnxruntime.InferenceSession(graph.serialized(outputs), options, ["CPUExecutionProvider"])

    def __call__(self, states: Floats) -> list[Floats]:
        return [output[0] for output in self._session.run(None, {"input": states[None]})]


def in_threads(what: str, count: int, run: Callable[[int], T]) -> Iterator[list[tuple[int, T]]]:
    """Call `run` on each number below `count`, on all cores, and yield the numbers with their results in batches."""
    parts = [range(first, min(first + _ROWS_AT_ONCE, count)) for first in range(0, count, _ROWS_AT_ONCE)]
    with progress(what, count, quiet_below=2000) as advance, ThreadPoolExecutor(pl.thread_pool_size()) as threads:
        for batch in threads.map(lambda part: [(number, run(number)) for number in part], parts):
            yield batch
            advance(len(batch))


class _OnnxGraph:
    """Builds BERT from ONNX Runtime's fused operators. Each method adds nodes, and returns the name of their result."""

    def __init__(self, tensors: Tensors, config: Mapping[str, Any]) -> None:
        self._tensors, self._config, self._onnx = tensors, config, _onnx_messages()
        self._model = self._onnx.ModelProto(ir_version=9)
        self._model.opset_import.add(version=18)
        self._model.opset_import.add(version=1, domain="com.microsoft")

    def layer(self, name: str, states: str) -> str:
        parts = [self._linear(f"{name}.attention.self.{part}", states) for part in ("query", "key", "value")]
        attended = self._fused("MultiHeadAttention", *parts, num_heads=self._config["num_attention_heads"])
        attended = self._linear(f"{name}.attention.output.dense", attended)
        states = self.normalized(f"{name}.attention.output", attended, states)
        widened = self._fused("Gelu", self._linear(f"{name}.intermediate.dense", states))
        return self.normalized(f"{name}.output", self._linear(f"{name}.output.dense", widened), states)

    def normalized(self, name: str, states: str, residual: str | None = None) -> str:
        weights, epsilon = self._floats(f"{name}.LayerNorm"), float(self._config.get("layer_norm_eps", 1e-12))
        states = self._node("Add", states, residual) if residual else states
        return self._node("LayerNormalization", states, *weights, epsilon=epsilon)

    def classified(self, states: str, heads: Sequence[slice]) -> str:
        weight, bias = self._floats("classifier")
        logits = [self._node("Add", self._node("MatMul", states, weight[rows].T), bias[rows]) for rows in heads]
        return self._node("Concat", *(self._node("Softmax", each) for each in logits), axis=-1)

    def serialized(self, outputs: Sequence[str]) -> bytes:
        graph = self._model.graph
        graph.name = "encoder"
        for value in graph.input.add(name="input"), *(graph.output.add(name=name) for name in outputs):
            value.type.tensor_type.elem_type = self._onnx.TensorProto.FLOAT
        return bytes(self._model.SerializeToString())

    def _floats(self, name: str) -> list[Floats]:
        return [self._tensors[f"{name}.{part}"].astype(np.float32) for part in ("weight", "bias")]

    def _linear(self, name: str, states: str) -> str:
        weight, bias = self._floats(name)
        whole, scales = quantized(weight)
        return self._fused("DynamicQuantizeMatMul", states, whole.T, scales, "", bias)

    def _fused(self, operator: str, *inputs: str | NDArray[Any], **attributes: float) -> str:
        result = self._node(operator, *inputs, **attributes)
        self._model.graph.node[-1].domain = "com.microsoft"
        return result

    def _node(self, operator: str, *inputs: str | NDArray[Any], **attributes: float) -> str:
        nodes, kinds = self._model.graph.node, self._onnx.AttributeProto
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        node = nodes.add(op_type=operator, input=names, output=[result := f"node{len(nodes)}"])
        for name, value in attributes.items():
            typed = {"i": value, "type": kinds.INT} if isinstance(value, int) else {"f": value, "type": kinds.FLOAT}
            node.attribute.add(name=name, **typed)
        return result

    def _constant(self, values: NDArray[Any]) -> str:
        constants, kinds = self._model.graph.initializer, self._onnx.TensorProto
        name, kind = f"constant{len(constants)}", kinds.INT8 if values.dtype == np.int8 else kinds.FLOAT
        constants.add(name=name, dims=values.shape, data_type=kind, raw_data=values.tobytes())
        return name


@cache
def _onnx_messages() -> Any:
    """Load the classes of ONNX's file format alone. Importing the whole package takes a quarter of a first result."""
    package = find_spec("onnx")
    spec = package and PathFinder.find_spec("onnx_ml_pb2", package.submodule_search_locations)
    assert spec and spec.loader
    spec.loader.exec_module(module := module_from_spec(spec))
    return module
