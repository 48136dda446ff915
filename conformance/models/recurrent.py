"""Models of LSTMs: one that runs, one of variants that don't, and one of faults."""

from dataclasses import replace
from typing import Any

import numpy as np
from operands import streaming_sums
from sample import activation, parse
from variants import pack

from protocol import DTYPES, Array, Tensor
from tflite_file import ModelBuilder

UNITS = 5


class Stack:
    """LSTMs that each read the one before."""

    def __init__(self, x: Tensor) -> None:
        self.model = ModelBuilder()
        self.random = np.random.RandomState(5)
        self.first = self.last = x

    def constant(self, kind: str, shape: tuple[int, ...], scale: float, reach: int) -> Tensor:
        codes = self.random.randint(-reach, reach + 1, shape).astype(DTYPES[kind])
        return Tensor(kind, shape, (float(np.float32(scale)),), (0,), data=codes)

    def add(self, attrs: dict[str, Any], cell_scale: float = 2**-11) -> None:
        x = self.last
        wide = x.type == "i16"
        state = (x.shape[1 if attrs.get("time_major") else 0], UNITS)
        hidden = Tensor("i16", state, (2**-15,), (0,)) if wide else activation(state, 0.0077, -3)
        scales = self.random.uniform(0.004, 0.009, 8)
        weights = [
            self.constant("i8", (UNITS, x.shape[2] if k < 4 else UNITS), scales[k], 127)
            for k in range(8)
        ]
        biases = [
            self.constant("i64" if wide else "i32", (UNITS,), x.scale[0] * each.scale[0], 3000)
            for each in weights[:4]
        ]
        cell = Tensor("i16", state, (float(np.float32(cell_scale)),), (0,))
        self.last = replace(hidden, shape=(*x.shape[:2], UNITS))
        operands = [x, *weights, *biases, hidden, cell]
        self.model.add("unidirectional_sequence_lstm", attrs, operands, self.last)

    def widen(self) -> None:
        wide = Tensor("i16", self.last.shape, (2**-14,), (0,))
        self.model.add("requantize", {}, [self.last], wide)
        self.last = wide

    def finish(self) -> bytes:
        return self.model.finish([self.first], [self.last])


def stack_of(count: int) -> Stack:
    stack = Stack(activation((1, 3, 4), 0.02, 7))
    for _ in range(count):
        stack.add({})
    return stack


def lstm_model() -> bytes:
    stack = stack_of(1)
    stack.add({"time_major": True, "cell_clip": 0.4}, 2**-13)
    stack.widen()
    stack.add({"cell_clip": 10})
    return stack.finish()


def variants_model() -> bytes:
    model = parse(stack_of(6).finish())
    nodes = model.subgraphs[0].operators
    for node in nodes:
        node.inputs = list(node.inputs)
    for position in (1, 5, 12):
        nodes[0].inputs[position] = -1
    for node, position in zip(nodes[1:4], (10, 16, 23), strict=True):
        node.inputs[position] = node.inputs[5]
    nodes[4].builtinOptions.diagonalRecurrentTensors = True
    nodes[5].builtinOptions.fusedActivationFunction = 1
    return pack(model)


def faults_model() -> bytes:
    stack = stack_of(4)
    stack.add({}, 0.0003)
    stack.add({"cell_clip": 0.0001})
    model = parse(stack.finish())
    graph = model.subgraphs[0]
    nodes = graph.operators
    graph.tensors[nodes[1].outputs[0]].quantization.zeroPoint = [9]
    bias = graph.tensors[nodes[2].inputs[13]].quantization
    bias.scale = [2 * bias.scale[0]]
    huge = np.full(UNITS, 2**31 - 1, "<i4").view(np.uint8)
    model.buffers[graph.tensors[nodes[3].inputs[15]].buffer].data = huge
    return pack(model)


def files() -> dict[str, bytes]:
    samples: Array = np.random.RandomState(6).randint(-128, 128, (3, 3, 4)).astype(np.int8)
    model = lstm_model()
    return {
        "lstm.tflite": model,
        "lstm.input.bin": samples.tobytes(),
        "lstm.sha256": streaming_sums(model, [samples]).encode(),
        "lstm-variants.tflite": variants_model(),
        "lstm-faults.tflite": faults_model(),
    }
