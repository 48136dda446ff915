"""Models whose layers have several outputs, indices, bool tensors or state."""

import hashlib
from dataclasses import replace

import numpy as np
from sample import activation, parse
from tflite_micro.python.tflite_micro.runtime import Interpreter, InterpreterConfig

from protocol import DTYPES, Array, Tensor
from tflite_file import ModelBuilder


def streaming_model() -> bytes:
    random = np.random.RandomState(3)

    def constant(kind: str, shape: tuple[int, ...], scale: float, reach: int) -> Tensor:
        codes = random.randint(-reach, reach + 1, shape).astype(DTYPES[kind])
        return Tensor(kind, shape, (float(np.float32(scale)),), (0,), data=codes)

    def svdf(x: Tensor, rank: int, state: Tensor, time_scale: float) -> Tensor:
        operands = [
            constant("i8", (6 * rank, 4), 0.007, 127),
            constant(state.type, (6 * rank, 3), time_scale, 127),
            constant("i32", (6,), state.scale[0] * time_scale, 2000),
        ]
        y = activation((1, 6), 0.11, -9)
        model.add("svdf", {"rank": rank}, [x, *operands, state], y)
        return y

    model = ModelBuilder()
    x, indices = activation((1, 12), 0.05, 3), Tensor("i32", (1, 4))
    pieces = [replace(x, shape=(1, 4)) for _ in range(3)]
    model.add("split", {"axis": -1}, [x], *pieces)
    wide = svdf(pieces[2], 1, Tensor("i16", (1, 18), (2**-11,), (0,)), 0.006)
    narrow = svdf(pieces[1], 2, activation((1, 36), 0.09, -20), 0.005)
    total = activation((1, 6), 0.15, 4)
    model.add("add", {}, [wide, narrow], total)
    order = Tensor("i32", (6,), data=np.array([5, 3, 1, 0, 2, 4], np.int32))
    shuffled, picked = replace(total), replace(total, shape=(1, 4))
    model.add("gather", {"axis": 1}, [total, order], shuffled)
    model.add("gather", {"axis": 1, "batch_dims": 1}, [shuffled, indices], picked)
    y = activation((1, 4), 0.2, 0)
    model.add("add", {}, [picked, pieces[1]], y)
    return model.finish([x, indices], [y])


def streaming_sums(file: bytes, samples: list[Array]) -> str:
    """Of each output and state in TensorFlow Lite Micro, after each sample."""
    interpreter = Interpreter.from_bytes(
        file, arena_size=1 << 20, intrepreter_config=InterpreterConfig.kPreserveAllTensors
    )
    graph = parse(file).subgraphs[0]
    written = [int(index) for node in graph.operators for index in node.outputs]
    written += [index for index, tensor in enumerate(graph.tensors) if tensor.isVariable]
    lines = []
    for number, inputs in enumerate(zip(*samples, strict=True)):
        for position, values in enumerate(inputs):
            interpreter.set_input(values[np.newaxis], position)
        interpreter.invoke()
        for index in written:
            digest = hashlib.sha256(interpreter.GetTensor(index, 0)["tensor_data"].tobytes())
            lines.append(f"{digest.hexdigest()}  sample-{number}/tensor-{index}.bin\n")
    return "".join(lines)


def flags_model(indices: list[int]) -> bytes:
    flags, picked = Tensor("bool", (1, 4)), Tensor("bool", (1, 3))
    order = Tensor("i64", (3,), data=np.array(indices, np.int64))
    model = ModelBuilder()
    model.add("gather", {"axis": 1}, [flags, order], picked)
    return model.finish([flags], [picked])


def files() -> dict[str, bytes]:
    random = np.random.RandomState(4)
    samples: list[Array] = [
        random.randint(-128, 128, (4, 12)).astype(np.int8),
        random.randint(0, 6, (4, 4)).astype("<i4"),
    ]
    streaming = streaming_model()
    return {
        "streaming.tflite": streaming,
        "streaming.input.bin": samples[0].tobytes(),
        "streaming.input2.bin": samples[1].tobytes(),
        "streaming.sha256": streaming_sums(streaming, samples).encode(),
        "flags.tflite": flags_model([3, 0, 2]),
        "stray-index.tflite": flags_model([3, 4, 2]),
    }
