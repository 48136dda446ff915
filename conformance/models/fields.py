"""One-operator models, each with one unusual field, and what the runtimes make of them."""

import os
import signal
import struct
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter as LiteRT
from ai_edge_litert.interpreter import OpResolverType
from sample import Layer, activation, parse, serialize
from tflite_micro.python.tflite_micro.runtime import Interpreter as Micro
from variants import pack, with_trailing_buffers

from protocol import Array, Tensor

Model = Any  # the schema has no type information
Edit = Callable[[Model], object]

# TFLite Micro's output for these depends on what its memory held before.
UNDEFINED = ("fc-trailing-buffers", "dw-multiplier-0", "dw-multiplier-1", "transpose-i64")


def codes(shape: tuple[int, ...], dtype: str = "i1") -> Array:
    limit = 100 if dtype == "i1" else 20000
    return np.random.default_rng(1).integers(-limit, limit, shape).astype(dtype)


def weights(*shape: int) -> Tensor:
    return Tensor("i8", shape, (1 / 64,), (0,), data=codes(shape))


def wide(shape: tuple[int, ...], scale: float) -> Tensor:
    return Tensor("i16", shape, (scale,), (0,))


def base_layers() -> dict[str, list[Layer]]:
    x, y, z, out = (activation((1, 2, 2, 2), 0.5 + i / 8, i) for i in range(4))
    bias = Tensor("i32", (4,), (1 / 128,), (0,), data=codes((4,), "i4"))
    biases = replace(bias, scale=(1 / 128,) * 4, zero_point=(0,) * 4)
    four, row = activation((1, 2, 2, 4), 4, 3), activation((1, 4), 4, 3)
    constant = replace(y, data=codes(y.shape))
    x16, y16 = wide((1, 32), 2**-12), wide((1, 4), 2**-9)
    operand = replace(wide((1, 32), 2**-14), data=codes((1, 32), "i2")[:, ::-1] | 2)
    zeros = replace(wide((1, 32), 0), data=np.zeros((1, 32), "i2"))
    product = wide((1, 32), 2**-141)  # as the converter calibrates one that is always 0
    shares = Tensor("i16", x.shape, (2**-16,), (-32768,))
    turned, flat = replace(shares), replace(shares, shape=(2, 4))
    per_channel = Tensor("i8", x.shape, (0.5, 0.25), (0, 0), 3)
    return {
        "fc": [("fully_connected", {}, [x, weights(4, 8), bias], row)],
        "fc16": [("fully_connected", {}, [x16, weights(4, 32)], y16)],
        "conv": [("conv2d", {}, [x, weights(4, 1, 1, 2), biases], four)],
        "dw": [("depthwise_conv2d", {}, [x, weights(1, 1, 1, 4), bias], four)],
        "add": [("add", {"activation": "relu"}, [x, constant], z)],
        "add16": [("add", {}, [x16, operand], wide((1, 32), 2**-12))],
        "sub16": [("sub", {}, [x16, operand], wide((1, 32), 2**-12))],
        "matmul16": [("batch_matmul", {}, [x16, weights(32, 6)], wide((1, 6), 2**-9))],
        "zeros16": [
            ("mul", {}, [x16, zeros], product),
            ("add", {}, [product, x16], wide((1, 32), 0.0003)),
        ],
        "shares16": [
            ("softmax", {}, [x], shares),
            ("transpose", {"perm": [0, 2, 1, 3]}, [shares], turned),
            ("reshape", {}, [turned], flat),
            ("dequantize", {}, [flat], Tensor("f32", flat.shape)),
        ],
        "mean": [("mean", {"axes": [1, 2]}, [x], activation((1, 2), 0.5, 0))],
        "pad": [("pad", {"paddings": [[0, 0]] * 3 + [[1, 1]]}, [x], replace(x, shape=four.shape))],
        "transpose": [("transpose", {"perm": [0, 2, 1, 3]}, [x], replace(x))],
        "reshape": [("reshape", {}, [x], replace(x, shape=(2, 4)))],
        "softmax": [("softmax", {}, [x], activation(x.shape, 1 / 256, -128))],
        "dequantize": [("dequantize", {}, [per_channel], Tensor("f32", x.shape))],
        "requantize": [("requantize", {}, [per_channel], y)],
        "chain": [("add", {}, [x, x], y), ("mul", {}, [y, y], z), ("add", {}, [x, z], out)],
    }


def put(target: Model, fields: dict[str, object]) -> None:
    for name, value in fields.items():
        getattr(target, name)
        setattr(target, name, value)


def operator(**fields: object) -> Edit:
    return lambda model: put(model.subgraphs[0].operators[0], fields)


def options(**fields: object) -> Edit:
    return lambda model: put(model.subgraphs[0].operators[0].builtinOptions, fields)


def tensor(index: int, **fields: object) -> Edit:
    return lambda model: put(model.subgraphs[0].tensors[index], fields)


def scales(index: int, **fields: object) -> Edit:
    return lambda model: put(model.subgraphs[0].tensors[index].quantization, fields)


def buffer(index: int, **fields: object) -> Edit:
    return lambda model: put(model.buffers[index], fields)


def code(**fields: object) -> Edit:
    return lambda model: put(model.operatorCodes[0], fields)


def metadata(name: str, data: bytes) -> Edit:
    def edit(model: Model) -> None:
        model.metadata = [schema.MetadataT(name=name, buffer=len(model.buffers))]
        model.buffers.append(schema.BufferT(data=np.frombuffer(data, np.uint8)))

    return edit


def plan(*offsets: int) -> Edit:
    words = struct.pack(f"<{3 + len(offsets)}i", 1, 0, len(offsets), *offsets)
    return metadata("OfflineMemoryAllocation", words)


def lookup_table(index: int) -> Edit:
    """The metadata names one compressed tensor of the first subgraph."""
    builder = flatbuffers.Builder()
    builder.StartObject(3)
    builder.PrependInt32Slot(0, index, 0)
    table = builder.EndObject()
    for field in 0, 1:  # a Subgraph's lut_tensors, and the root's subgraphs
        builder.StartVector(4, 1, 4)
        builder.PrependUOffsetTRelative(table)
        tables = builder.EndVector()
        builder.StartObject(2)
        builder.PrependUOffsetTRelativeSlot(field, tables, 0)
        table = builder.EndObject()
    builder.Finish(table)
    return metadata("COMPRESSION_METADATA", bytes(builder.Output()))


def new_shape(*sizes: int) -> Edit:
    return operator(
        inputs=[0],
        builtinOptionsType=schema.BuiltinOptions.ReshapeOptions,
        builtinOptions=schema.ReshapeOptionsT(newShape=list(sizes)),
    )


def as_i64(*values: int) -> list[Edit]:
    data = np.array(values, "<i8").view(np.uint8)
    return [tensor(1, type=schema.TensorType.INT64), buffer(1, data=data)]


def edits() -> dict[str, list[Edit]]:
    """A name starts with that of its base layers. Tensors count from a layer's input."""
    types, blocks = schema.TensorType, schema.BlockwiseQuantizationT(blockSize=4)
    blockwise = scales(1, detailsType=2, details=blocks)
    floats = [tensor(i, type=types.FLOAT32, quantization=None) for i in (0, 2, 3)]
    no_options = operator(builtinOptionsType=0, builtinOptions=None)
    return {
        "fc-longer-buffer": [buffer(1, data=codes((48,)).view(np.uint8))],
        "fc-data-and-offset": [buffer(1, offset=8, size=32)],
        "fc-lookup-table": [lookup_table(1), buffer(1, data=np.ones(8, np.uint8))],
        "fc-lookup-table-padded": [lookup_table(1)],
        "fc-decode": [code(builtinCode=32, deprecatedBuiltinCode=32, customCode="TFLM_DECODE")],
        "fc-blockwise": [blockwise],
        "fc-blockwise-floats": [blockwise, tensor(1, type=types.INT4), *floats],
        "fc-no-zero-point": [scales(1, zeroPoint=None)],
        "fc-bias-no-zero-point": [scales(2, zeroPoint=None)],
        "fc-input-no-zero-point": [scales(0, zeroPoint=None)],
        "fc-two-zero-points": [scales(0, zeroPoint=[1, 2])],
        "fc-axis-of-one-scale": [scales(1, quantizedDimension=5)],
        "fc-keep-num-dims": [options(keepNumDims=True)],
        "fc-asymmetric": [options(asymmetricQuantizeInputs=True)],
        "fc-shuffled": [options(weightsFormat=1)],
        "fc-bias-type": [options(quantizedBiasType=types.INT64)],
        "fc-tanh": [options(fusedActivationFunction=4)],
        "fc-no-options": [no_options],
        "fc-custom-options": [operator(customOptions=[1])],
        "fc-intermediates": [operator(intermediates=[2])],
        "fc-mutating": [operator(mutatingVariableInputs=[True, False, False])],
        "fc-options-2": [
            operator(builtinOptions2Type=1, builtinOptions2=schema.StablehloConcatenateOptionsT())
        ],
        "fc-shape-signature": [tensor(0, shapeSignature=[-1, -1, 2, 2], hasRank=True)],
        "fc-sparse": [tensor(1, sparsity=schema.SparsityParametersT())],
        "fc-version": [code(version=99)],
        "fc-variable-bias": [tensor(2, isVariable=True)],
        "fc16-bias-i32": [options(quantizedBiasType=types.INT32)],
        "fc16-bias-i16": [options(quantizedBiasType=types.INT16)],
        "conv-bias-axis": [scales(2, quantizedDimension=3)],
        "conv-no-options": [no_options],
        "conv-no-dilation": [options(dilationWFactor=0)],
        "dw-multiplier-0": [options(depthMultiplier=0)],
        "dw-multiplier-1": [options(depthMultiplier=1)],
        "add-no-options": [no_options],
        "add-other-options": [operator(builtinOptionsType=schema.BuiltinOptions.MulOptions)],
        "add-variable-data": [tensor(1, isVariable=True)],
        "add-variable-u8": [
            tensor(1, isVariable=True, buffer=0, type=types.UINT8),
            operator(inputs=[1], builtinOptionsType=0, builtinOptions=None),
            code(builtinCode=114, deprecatedBuiltinCode=114),
        ],
        "add-variable": [tensor(1, isVariable=True, buffer=0)],
        "add16-pot": [options(potScaleInt16=True)],
        "add16-pot-idle": [options(potScaleInt16=True), scales(2, scale=[0.0003])],
        "add16-no-options": [no_options],
        "sub16-pot": [options(potScaleInt16=True)],
        "sub16-no-options": [no_options],
        "matmul16-by-i8": [],
        "zeros16-scale-0": [],
        "zeros16-other-codes": [buffer(1, data=np.eye(1, 32, dtype="<i2").view(np.uint8).ravel())],
        "shares16-moved": [],
        "shares16-shifted": [scales(3, zeroPoint=[0])],
        "mean-keep-dims": [options(keepDims=True)],
        "mean-drop-dims": [tensor(2, shape=[1, 1, 1, 2])],
        "mean-i64": as_i64(1, 2),
        "pad-i64": as_i64(0, 0, 0, 0, 0, 0, 1, 1),
        "transpose-i64": as_i64(0, 2, 1, 3),
        "reshape-other-shape": [tensor(2, shape=[4, 2])],
        "reshape-new-shape": [new_shape(-1, 4)],
        "reshape-other-new-shape": [new_shape(4, 2)],
        "softmax-no-options": [no_options],
        "dequantize-per-channel": [],
        "requantize-per-channel": [],
        "chain-plan": [plan(0, 16, 32, -1)],
        "chain-plan-in-place": [plan(0, 16, 16, 0)],
        "chain-plan-overlap": [plan(0, 16, 0, 32)],
        "chain-plan-shifted": [plan(0, 16, 18, 32)],
        "reshape-plan": [plan(0, -1, 0)],
        "chain-plan-short": [plan(0, 16)],
    }


def models() -> dict[str, bytes]:
    files = {"fc-trailing-buffers": with_trailing_buffers(serialize(base_layers()["fc"]))}
    for name, changes in edits().items():
        model = parse(serialize(base_layers()[name.partition("-")[0]]))
        for change in changes:
            change(model)
        files[name] = pack(model)
    return files


def input_of(file: bytes) -> Array:
    first = parse(file).subgraphs[0].tensors[0]
    return codes(tuple(first.shape), "i2" if first.type == schema.TensorType.INT16 else "i1")


def on_micro(file: bytes) -> Array:
    interpreter = Micro.from_bytes(file, arena_size=1 << 16)
    interpreter.set_input(input_of(file), 0)
    interpreter.invoke()
    return np.array(interpreter.get_output(0))


def on_litert(file: bytes) -> Array:
    interpreter = LiteRT(
        model_content=file, experimental_op_resolver_type=OpResolverType.BUILTIN_REF
    )
    interpreter.allocate_tensors()
    interpreter.set_tensor(0, input_of(file))
    interpreter.invoke()
    return np.array(interpreter.get_tensor(interpreter.get_output_details()[0]["index"]))


def answer(runtime: Callable[[bytes], Array], file: bytes) -> str:
    """The output's shape and bytes, or "refused". A child runs it, since runtimes may abort."""
    reading, writing = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            signal.alarm(10)
            output = runtime(file)
            shape = "x".join(map(str, output.shape))
            os.write(writing, f"{shape}:{output.tobytes().hex()}".encode())
        finally:
            os._exit(0)
    os.close(writing)
    with open(reading) as pipe:
        text = pipe.read()
    os.waitpid(child, 0)
    return text or "refused"


def answers(name: str, file: bytes) -> str:
    micro = "undefined" if name in UNDEFINED else answer(on_micro, file)
    return f"{micro} {answer(on_litert, file)}"


def files() -> dict[str, bytes]:
    """Each model, and a line for each in answers.txt: its name, input and the runtimes' answers."""
    made = models()
    lines = (
        f"{name} {input_of(file).tobytes().hex()} {answers(name, file)}\n"
        for name, file in made.items()
    )
    named = {f"fields/{name}.tflite": file for name, file in made.items()}
    return named | {"fields/answers.txt": "".join(lines).encode()}
