"""Small models for tests: what real files hold at their edges, and what must be refused."""

import math
from dataclasses import replace
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from sample import Layer, activation, parse, serialize

from protocol import Tensor
from tflite_file import ModelBuilder

HOSTILE_NAMES = [
    b'*/ #error "out of the comment" /*',
    b'quote " backslash \\ trigraph ??/ percent %s%n',
    b"escape \x1b[2J bell \x07 line\nbreak return\r nul \x00 end\\",
    b"</script><b> \xc3\xa9 override \xe2\x80\xae csi \xc2\x9b broken \xff\xc3",
]


def pack(model: Any) -> bytes:  # noqa: ANN401 (the schema has no type information)
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())


def named(file: bytes) -> bytes:
    """Each tensor is called after the layer that first uses it."""
    model = parse(file)
    graph = model.subgraphs[0]
    operators = {code: name.lower() for name, code in vars(schema.BuiltinOperator).items()}
    names = {int(graph.inputs[0]): "input"}
    for position, node in enumerate(graph.operators):
        layer = f"{operators[model.operatorCodes[node.opcodeIndex].builtinCode]}_{position}"
        roles = ("input", "weights", "bias") if len(node.inputs) == 3 else ("input", "operand")
        for index, role in zip(node.inputs, roles, strict=False):
            names.setdefault(int(index), f"{layer}/{role}")
        names[int(node.outputs[0])] = layer
    for index, tensor in enumerate(graph.tensors):
        tensor.name = names[index]
    return pack(model)


def with_unknown_operators(sample: bytes) -> bytes:
    """Layers 5, 10 and 11 become L2_POOL_2D, MATRIX_DIAG and a custom operator."""
    model = parse(sample)
    builtin = schema.BuiltinOperator
    for position, code in (
        (5, builtin.L2_POOL_2D),
        (10, builtin.MATRIX_DIAG),
        (11, builtin.CUSTOM),
    ):
        node = model.subgraphs[0].operators[position]
        node.opcodeIndex = len(model.operatorCodes)
        custom = "ChannelGate" if code == builtin.CUSTOM else None
        model.operatorCodes.append(
            schema.OperatorCodeT(builtinCode=code, deprecatedBuiltinCode=code, customCode=custom)
        )
    return pack(model)


def with_trailing_buffers(sample: bytes) -> bytes:
    """The constants follow the flatbuffer, as in a file above 2 GB, here at odd offsets."""
    model = parse(sample)
    moved = [(buffer, bytes(buffer.data)) for buffer in model.buffers if buffer.data is not None]
    for buffer, data in moved:
        buffer.data, buffer.offset, buffer.size = None, 2, len(data)
    tail, start = b"", len(pack(model))
    for buffer, data in moved:
        tail += b"\0" * (1 - len(tail) % 2)
        buffer.offset = start + len(tail)
        tail += data
    return pack(model) + tail


def with_free_batch(sample: bytes) -> bytes:
    model = parse(sample)
    for tensor in model.subgraphs[0].tensors:
        if tensor.buffer == 0:
            tensor.shapeSignature = [-1, *tensor.shape[1:]]
    return pack(model)


def with_hostile_names(sample: bytes) -> bytes:
    model = parse(sample)
    for index, tensor in enumerate(model.subgraphs[0].tensors):
        tensor.name = HOSTILE_NAMES[index % len(HOSTILE_NAMES)]
    return pack(model)


def with_i4_weights(layers: list[Layer]) -> bytes:
    """The convolutions' weights and biases are divided by 18, and their scales multiplied."""

    def coarser(tensor: Tensor) -> Tensor:
        return replace(
            tensor,
            type="i4" if tensor.type == "i8" else tensor.type,
            scale=tuple(18 * scale for scale in tensor.scale),
            data=np.rint(tensor.values / 18).astype(tensor.values.dtype),
        )

    return serialize(
        [
            (op, attrs, [x, *(map(coarser, rest) if op.endswith("conv2d") else rest)], output)
            for op, attrs, (x, *rest), output in layers
        ]
    )


def float_model() -> bytes:
    weights = Tensor("f32", (2, 4), data=np.arange(8, dtype=np.float32) / 8)
    bias = Tensor("f32", (2,), data=np.ones(2, np.float32))
    logits = Tensor("f32", (1, 2))
    return serialize(
        [
            ("fully_connected", {}, [Tensor("f32", (1, 4)), weights, bias], logits),
            ("softmax", {}, [logits], Tensor("f32", (1, 2))),
        ]
    )


def hybrid_model() -> bytes:
    codes = np.array([[1, 2, 3, 4], [-1, 0, 0, 1]], np.int8)
    weights = Tensor("i8", (2, 4), (0.5,), (0,), data=codes)
    bias = Tensor("f32", (2,), data=np.ones(2, np.float32))
    inputs = [Tensor("f32", (1, 4)), weights, bias]
    return serialize([("fully_connected", {}, inputs, Tensor("f32", (1, 2)))])


def i16_elu_model() -> bytes:
    x, y = (Tensor("i16", (1, 4), (scale,), (0,)) for scale in (2**-12, 2**-15))
    return serialize([("elu", {}, [x], y)])


def two_inputs_model() -> bytes:
    a, b, total, difference = (activation((1, 4), 1, 0) for _ in range(4))
    model = ModelBuilder()
    model.add("add", {}, [a, b], total)
    model.add("sub", {}, [a, b], difference)
    return model.finish([a, b], [total, difference])


def running_sum_model() -> bytes:
    x, state, total = (activation((1, 4), 1, zero_point) for zero_point in (0, 5, 5))
    model = ModelBuilder()
    model.add("add", {}, [x, state], total)
    model.add("reshape", {}, [total], state)
    parsed = parse(model.finish([x], [total]))
    parsed.subgraphs[0].tensors[1].isVariable = True
    return pack(parsed)


def faulty_model() -> bytes:
    """Layer by layer, one fault that `qx lint` finds. Layer 0 is sound."""
    layers: list[Layer] = []
    ramp = np.arange(1, 17, dtype=np.int8).reshape(4, 4) * 7
    sound = Tensor("i8", (4, 4), (2**-7,) * 4, (0,) * 4, 0, ramp)

    def dense(
        weights: Tensor = sound, bias: int = 9, bias_scale: float = 2**-8, scale: float = 0.5
    ) -> None:
        x = layers[-1][3] if layers else activation((1, 4), 0.5, 0)
        count = len(weights.scale)
        values = np.array([1, 2, bias, 4], np.int32)
        offsets = Tensor("i32", (4,), (bias_scale,) * count, (0,) * count, 0, values)
        layers.append(("fully_connected", {}, [x, weights, offsets], activation((1, 4), scale, 0)))

    dense()
    dense(replace(sound, scale=(2**-7,), zero_point=(0,)), bias_scale=0.25)  # 1: bias scale
    dense(replace(sound, data=-ramp), bias=-(2**31))  # 2: a saturated bias
    dense(replace(sound, data=ramp * np.array([[1], [0], [0], [1]], np.int8)))  # 3: dead channels
    dense(replace(sound, scale=(2**-7, 0.0, math.nan, math.inf)))  # 4: unusable scales
    dense(replace(sound, data=np.where(ramp == 7, np.int8(-128), ramp)))  # 5: a weight at -128
    dense(replace(sound, zero_point=(0, 3, 0, 0)))  # 6: weights with a zero point
    dense(bias=2**31 - 1 - 294 * 127 + 1)  # 7: row 2 sums to 294, so this overflows by one
    dense(replace(sound, scale=(2**-7,) * 3, zero_point=(0,) * 3))  # 8: 3 scales for 4 rows
    dense(scale=2**30)  # 9: a multiplier of 2^-38
    x = layers[-1][3]
    layers.append(("add", {}, [x, x], activation((1, 4), 0.5, 0)))  # 10: add's multiplier above 1
    dense(scale=2**-40)  # 11: a multiplier of 2^32
    plain = layers[0][3]

    def apart(op: str, inputs: list[Tensor], scale: float = 0.5, zero_point: int = 0) -> None:
        layers.append((op, {}, inputs, activation((1, 4), scale, zero_point)))

    def biased(bias: int, scale: float = 2**-8) -> list[Tensor]:
        values = np.array([1, 2, bias, 4], np.int32)
        return [plain, sound, Tensor("i32", (4,), (scale,) * 4, (0,) * 4, 0, values)]

    apart("fully_connected", [plain, replace(sound, axis=1)])  # 12: scales on the wrong axis
    apart("fully_connected", biased(9, 1.01 * 2**-8))  # 13: a bias scale that is 1% off
    apart("fully_connected", biased(9), scale=2**-9)  # 14: a multiplier of 2
    apart("fully_connected", [plain, sound], zero_point=128)  # 15: a zero point outside i8
    apart("fully_connected", biased(2**20))  # 16: a bias that no input outweighs
    apart("softmax", [plain])  # 17: refused, for its output's scale
    apart("mul", [plain, plain], scale=2**-18)  # 18: 128 * 128 shifted left by 17 bits is 2^31
    tiny = Tensor("i8", (1, 4), (1e-40,), (0,), data=ramp[:1])
    apart("add", [plain, tiny])  # 19: a subnormal scale
    return serialize(layers)
