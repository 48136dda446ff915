"""The sample: a small classifier with seeded weights, calibrated and run by TFLite Micro."""

import hashlib
import math
from dataclasses import replace
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from tflite_micro.python.tflite_micro.runtime import Interpreter, InterpreterConfig

from protocol import Array, Tensor
from tflite_file import ModelBuilder

Layer = tuple[str, dict[str, Any], list[Tensor], Tensor]


def activation(shape: tuple[int, ...], scale: float, zero_point: int) -> Tensor:
    return Tensor("i8", shape, (float(np.float32(scale)),), (zero_point,))


def serialize(layers: list[Layer]) -> bytes:
    """The first layer reads the model's input, and the last writes its output."""
    model = ModelBuilder()
    for layer in layers:
        model.add(*layer)
    return model.finish(layers[0][2][:1], [layers[-1][3]])


def parse(file: bytes) -> Any:  # noqa: ANN401 (the schema has no type information)
    return schema.ModelT.InitFromPackedBuf(file, 0)


def layer_outputs(file: bytes, image: Array) -> dict[int, Array]:
    """What TensorFlow Lite Micro computes, by tensor index, in running order."""
    interpreter = Interpreter.from_bytes(
        file, arena_size=1 << 20, intrepreter_config=InterpreterConfig.kPreserveAllTensors
    )
    interpreter.set_input(image, 0)
    interpreter.invoke()
    indices = [int(node.outputs[0]) for node in parse(file).subgraphs[0].operators]
    return {index: interpreter.GetTensor(index, 0)["tensor_data"].copy() for index in indices}


def layer_sums(file: bytes, image: Array) -> str:
    return "".join(
        f"{hashlib.sha256(values.tobytes()).hexdigest()}  tensor-{index}.bin\n"
        for index, values in layer_outputs(file, image).items()
    )


def sample_image() -> Array:
    """Three waves, one a channel, with some noise."""
    y, x, channel = np.mgrid[:16, :16, :3]
    waves = 100 * np.sin(0.3 * (channel + 1) * x + 0.5 * (2 - channel) * y + channel)
    noise = np.random.RandomState(1).randint(-27, 28, waves.shape)
    image: Array = np.rint(waves + noise).astype(np.int8)[np.newaxis]
    return image


class Network:
    """Grows a layer at a time. Each method returns the layer's output."""

    def __init__(self) -> None:
        self.layers: list[Layer] = []
        self._random = np.random.RandomState(2)  # NumPy never changes this generator's stream

    def fixed(self, op: str, attrs: dict[str, Any], inputs: list[Tensor], output: Tensor) -> Tensor:
        self.layers.append((op, attrs, inputs, output))
        return output

    def moved(
        self, op: str, attrs: dict[str, Any], inputs: list[Tensor], shape: tuple[int, ...]
    ) -> Tensor:
        """The output is quantized as the input is."""
        return self.fixed(op, attrs, inputs, replace(inputs[0], shape=shape))

    def calibrated(
        self, op: str, attrs: dict[str, Any], inputs: list[Tensor], shape: tuple[int, ...]
    ) -> Tensor:
        """The output's codes span the values that a run at a coarse scale finds."""
        coarse = 0.125
        trial = serialize([*self.layers, (op, attrs, inputs, activation(shape, coarse, 0))])
        codes = list(layer_outputs(trial, sample_image()).values())[-1]
        low, high = min(int(codes.min()), 0), max(int(codes.max()), 0) + 1
        zero_point = round(-128 - 255 * low / (high - low))
        output = activation(shape, coarse * (high - low) / 255, zero_point)
        return self.fixed(op, attrs, inputs, output)

    def operands(self, x: Tensor, shape: tuple[int, ...], axis: int | None) -> list[Tensor]:
        """x, with new weights and a bias. The weights' channels lie along `axis`."""
        channels = shape[axis or 0]
        real = self._random.normal(0, math.sqrt(2 * channels / math.prod(shape)), shape)
        others = tuple(i for i in range(len(shape)) if i != axis)
        steps = (np.abs(real).max(others, keepdims=True) / 127).astype(np.float32)
        if axis is None:
            # A power of two keeps the product of the scales exact, so all runtimes agree on it.
            steps = np.exp2(np.ceil(np.log2(steps)))
        zeros = (0,) * steps.size
        codes = np.rint(real / steps).astype(np.int8)
        weights = Tensor("i8", shape, tuple(steps.ravel().tolist()), zeros, axis, codes)
        products = steps.ravel() * np.float32(x.scale[0])
        offsets = np.rint(self._random.normal(0, 0.2, channels) / products).astype(np.int32)
        return [x, weights, Tensor("i32", (channels,), tuple(products.tolist()), zeros, 0, offsets)]


def sample_layers() -> list[Layer]:
    """A stem, a residual block, two pools side by side, a channel gate and ten classes."""
    net = Network()
    image = activation((1, 16, 16, 3), 1 / 85, -3)
    x = net.moved("pad", {"paddings": [[0, 0], [1, 0], [1, 0], [0, 0]]}, [image], (1, 17, 17, 3))
    maps = (1, 8, 8, 8)
    attrs: dict[str, Any] = {"stride": (2, 2), "activation": "relu"}
    stem = net.calibrated("conv2d", attrs, net.operands(x, (8, 3, 3, 3), 0), maps)
    attrs = {"padding": "same", "activation": "relu6"}
    x = net.calibrated("depthwise_conv2d", attrs, net.operands(stem, (1, 3, 3, 8), 3), maps)
    x = net.calibrated("conv2d", {}, net.operands(x, (8, 1, 1, 8), 0), maps)
    x = net.calibrated("add", {}, [stem, x], maps)
    attrs = {"window": (2, 2), "stride": (2, 2)}
    pools = [net.moved(op, attrs, [x], (1, 4, 4, 8)) for op in ("max_pool2d", "average_pool2d")]
    features = net.moved("concatenation", {"axis": 3}, pools, (1, 4, 4, 16))
    x = net.calibrated("mean", {"axes": [1, 2]}, [features], (1, 16))
    x = net.calibrated("fully_connected", {}, net.operands(x, (16, 16), 0), (1, 16))
    gate = net.fixed("logistic", {}, [x], activation((1, 16), 1 / 256, -128))
    x = net.calibrated("mul", {}, [features, gate], features.shape)
    x = net.moved("reshape", {}, [x], (1, 256))
    x = net.calibrated("fully_connected", {}, net.operands(x, (10, 256), None), (1, 10))
    net.fixed("softmax", {}, [x], activation((1, 10), 1 / 256, -128))
    return net.layers
