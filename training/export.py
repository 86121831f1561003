"""Write the student as an ONNX graph of integer operations with fixed scales.

Integer sums do not depend on their order, so a sentence's result cannot depend on its batch.
Tensors are images of 1 x tokens x sentences x channels, the order in which pooling is quickest.
"""

from typing import NamedTuple

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from bookemo.scoring.model import CASES
from training.student import CONTEXT_DEPTH, DILATIONS, POOLED_WIDTH, Student

#: Full 8-bit weights overflow the 16-bit sums of processors that lack VNNI.
WEIGHT_LIMIT = 63
#: Activations rarer than this are clipped, to give the usual ones finer steps.
CLIPPED_SHARE = 1e-5
_CONTRIBUTED = "com.microsoft"


class _Quantised(NamedTuple):
    name: str
    scale: float
    zero: int


class _Graph:
    def __init__(self, ranges: dict[str, tuple[float, float]]) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []
        self._ranges = ranges

    def constant(self, values: np.ndarray | np.generic) -> str:
        self.constants.append(numpy_helper.from_array(np.array(values), f"c{len(self.constants)}"))
        return self.constants[-1].name

    def apply(self, operation: str, *inputs: str, name: str = "", **attributes: object) -> str:
        name = name or f"n{len(self.nodes)}"
        self.nodes.append(helper.make_node(operation, inputs, [name], **attributes))
        return name

    def stage(self, name: str) -> _Quantised:
        """A range that starts at zero saturates there, which is the ReLU."""
        low, high = self._ranges[name]
        scale = (high - low) / 255
        return _Quantised(name, scale, round(-low / scale))

    def scaling(self, tensor: _Quantised) -> tuple[str, str]:
        return self.constant(np.float32(tensor.scale)), self.constant(np.uint8(tensor.zero))

    def embed(self, table: Tensor, indices: str) -> str:
        _, scale, zero = self.stage("embedded")
        steps = (table / scale + zero).round().clamp(0, 255).numpy().astype(np.uint8)
        return self.apply("Gather", self.constant(steps), indices)

    def convolve(
        self, source: _Quantised, layer: nn.Linear, name: str, dilation: int = 0
    ) -> _Quantised:
        """A three-word convolution or, with no dilation, a dense layer."""
        steps, scales = _quantise(layer)
        kernel = steps.reshape(len(steps), 3 if dilation else 1, 1, -1).transpose(0, 3, 1, 2)
        bias = np.round(layer.bias.numpy() / (scales * source.scale)).astype(np.int32)
        self.apply(
            "QLinearConv", source.name, *self.scaling(source),
            *map(self.constant, (kernel, scales, np.int8(0))),
            *self.scaling(self.stage(name)), self.constant(bias),
            name=name, domain=_CONTRIBUTED, channels_last=1,
            dilations=[dilation or 1, 1], pads=[dilation, 0, dilation, 0],
        )  # fmt: skip
        return self.stage(name)

    def add(self, left: _Quantised, right: _Quantised, name: str) -> _Quantised:
        self.apply(
            "QLinearAdd", left.name, *self.scaling(left), right.name, *self.scaling(right),
            *self.scaling(self.stage(name)), name=name, domain=_CONTRIBUTED,
        )  # fmt: skip
        return self.stage(name)

    def strongest(self, source: _Quantised) -> _Quantised:
        # ReduceMax is not vectorised for bytes, so a pooling of fixed size does most of its work.
        # Where that leaves one row, as for most sentences, it gets no axes and does nothing.
        pooled = self.apply(
            "NhwcMaxPool", source.name, domain=_CONTRIBUTED,
            kernel_shape=[32, 1], strides=[32, 1], auto_pad="SAME_UPPER",
        )  # fmt: skip
        rows = self.apply("Squeeze", self.apply("Shape", pooled, start=1, end=2))
        one, two = self.constant(np.int64(1)), self.constant(np.int64(2))
        axes = self.apply("Range", one, self.apply("Min", rows, two), one)
        return source._replace(name=self.apply("ReduceMax", pooled, axes, noop_with_empty_axes=1))

    def mean(self, source: _Quantised) -> _Quantised:
        # The operation averages over both inner axes, so the sentences pass as channels.
        flat = self.apply("Reshape", source.name, self.constant(np.array([1, 0, -1])))
        mean = self.apply(
            "QLinearGlobalAveragePool", flat, *self.scaling(source), *self.scaling(source),
            domain=_CONTRIBUTED, channels_last=1,
        )  # fmt: skip
        shape = self.constant(np.array([1, 1, -1, POOLED_WIDTH]))
        return source._replace(name=self.apply("Reshape", mean, shape))

    def dense(self, source: _Quantised, layer: nn.Linear) -> str:
        """A dense layer whose result stays a float."""
        steps, scales = _quantise(layer)
        sums = self.apply("MatMulInteger", source.name, self.constant(steps.T))
        floats = self.apply("Cast", sums, to=TensorProto.FLOAT)
        scaled = self.apply("Mul", floats, self.constant(scales * np.float32(source.scale)))
        return self.apply("Add", scaled, self.constant(layer.bias.numpy()))


def to_onnx(student: Student, output: nn.Linear, samples: list[Tensor]) -> bytes:
    """The student with `output` as its last layer, scaled for sentences like `samples`."""
    with torch.no_grad():
        graph = _Graph(_measure_ranges(student.eval(), samples))
        words = student.word_vectors(torch.arange(len(student.corrections)))
        parts = graph.embed(words, "words"), graph.embed(student.cases[:CASES], "cases")
        hidden = graph.stage(graph.apply("Concat", *parts, name="embedded", axis=3))
        for depth, dilation in enumerate(DILATIONS):
            if depth == CONTEXT_DEPTH:
                context = graph.convolve(graph.strongest(hidden), student.context, "context")
                hidden = graph.add(hidden, context, "informed")
            change = graph.convolve(hidden, student.convolutions[depth], f"change{depth}", dilation)
            hidden = graph.add(hidden, change, f"hidden{depth}") if depth else change
        wide = graph.convolve(hidden, student.widen, "wide")
        pooled = graph.apply("Concat", graph.strongest(wide).name, graph.mean(wide).name, axis=3)
        sentence = graph.convolve(wide._replace(name=pooled), student.sentence, "sentence")
        graph.apply("Flatten", graph.dense(sentence, output), name="outputs", axis=3)
    inputs = [
        helper.make_tensor_value_info(name, TensorProto.INT32, [1, "tokens", "sentences"])
        for name in ("words", "cases")
    ]
    shape = ["sentences", output.out_features]
    outputs = [helper.make_tensor_value_info("outputs", TensorProto.FLOAT, shape)]
    return helper.make_model(
        helper.make_graph(graph.nodes, "student", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 18), helper.make_opsetid(_CONTRIBUTED, 1)],
        ir_version=8,
    ).SerializeToString()


def _quantise(layer: nn.Linear) -> tuple[np.ndarray, np.ndarray]:
    weights = layer.weight.numpy()
    scales = np.abs(weights).max(1).clip(1e-4) / np.float32(WEIGHT_LIMIT)
    return np.round(weights / scales[:, None]).astype(np.int8), scales


def _measure_ranges(student: Student, samples: list[Tensor]) -> dict[str, tuple[float, float]]:
    readings = [student.stages([group]) for group in samples]
    ranges = {}
    for name in readings[0]:
        values = torch.cat([stages[name].flatten() for stages in readings]).numpy()
        low, high = np.quantile(values, [CLIPPED_SHARE, 1 - CLIPPED_SHARE])
        ranges[name] = min(float(low), 0.0), float(high)
    return ranges
