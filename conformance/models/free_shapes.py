"""A model whose file leaves every output's shape free, and computes operands from `shape`."""

from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from resources import TYPES, Graphs, sums_of
from variants import pack

from protocol import Array

CODES = (0.05, 0)


def free_shapes_model() -> Any:  # noqa: ANN401 (the schema has no type information)
    file = Graphs()
    words = file.words

    def free(rank: int, kind: int = TYPES.INT8) -> int:
        index = file.tensor([1] * rank, CODES if kind == TYPES.INT8 else None, kind)
        file.graph.tensors[index].shapeSignature = [-1] * rank
        return index

    def layer(name: str, inputs: list[int], rank: int, options: object = None) -> int:
        """A rank of 0 leaves the shape out."""
        return file.add(name, inputs, [free(rank)], options)

    def size(name: str, inputs: list[int], rank: int, options: object = None) -> int:
        return file.add(name, inputs, [free(rank, TYPES.INT32)], options)

    def scalar(value: int) -> int:
        return file.constant(np.array(value, "<i4"))

    def weights(*shape: int) -> int:
        codes = np.random.RandomState(6).randint(-3, 4, shape).astype(np.int8)
        return file.constant(codes, (0.125, 0))

    x = file.tensor([1, 4, 6, 4], CODES)
    shape = size("SHAPE", [x], 1, schema.ShapeOptionsT(TYPES.INT32))
    one = schema.StridedSliceOptionsT(shrinkAxisMask=1)
    height = size("STRIDED_SLICE", [shape, words(1), words(2), words(1)], 0, one)
    sides = size("SLICE", [shape, words(1), words(2)], 1)
    doubled = size("MUL", [sides, words(2, 2)], 1, schema.MulOptionsT())
    edges = size("CONCATENATION", [words(0, 0), sides, words(1, 0, 0, 0)], 1)
    y = layer("PAD", [x, size("RESHAPE", [edges, words(4, 2)], 2)], 4)
    y = layer("RESIZE_NEAREST_NEIGHBOR", [y, doubled], 4, schema.ResizeNearestNeighborOptionsT())
    bias = file.constant(np.zeros(8, "<i4"), (CODES[0] * 0.125, 0))
    # The filter is constant, but passes through a node.
    filters = file.tensor([8, 3, 2, 4], (0.125, 0))
    file.add("TRANSPOSE", [weights(4, 3, 2, 8), words(3, 1, 2, 0)], [filters])
    y = layer("CONV_2D", [y, filters, bias], 0, schema.Conv2DOptionsT(schema.Padding.VALID, 2, 1))
    y = layer("MAX_POOL_2D", [y], 4, schema.Pool2DOptionsT(schema.Padding.SAME, 2, 2, 3, 3))
    y = layer("DEPTH_TO_SPACE", [y], 4, schema.DepthToSpaceOptionsT(2))
    y = layer("SPACE_TO_BATCH_ND", [y, words(2, 3), file.constant(np.zeros((2, 2), "<i4"))], 4)
    masks = schema.StridedSliceOptionsT(endMask=8, ellipsisMask=2, newAxisMask=4)
    cuts = [words(4, 0, 0, -1), words(0, 0, 0, 0), words(-2, 1, 1, -1)]
    y = layer("STRIDED_SLICE", [y, *cuts], 5, masks)
    y = layer("REDUCE_MAX", [y, words(3)], 0, schema.ReducerOptionsT(False))
    pieces = [free(4), free(4), free(4)]
    file.add("SPLIT_V", [y, words(1, -1, 1), scalar(1)], pieces, schema.SplitVOptionsT(3))
    y = layer("MAXIMUM", pieces[:2], 4)
    y = layer("TILE", [y, words(1, 1, 1, 2)], 4)
    rows = size("PACK", [scalar(-1), height], 1, schema.PackOptionsT(2, 0))
    y = layer("RESHAPE", [y, rows], 2)
    y = layer("FULLY_CONNECTED", [y, weights(3, 4), -1], 2, schema.FullyConnectedOptionsT())
    y = layer("GATHER", [y, words(1, 0, 3)], 2, schema.GatherOptionsT(0))
    y = layer("EXPAND_DIMS", [y, scalar(-2)], 3)
    file.graph.inputs, file.graph.outputs = [x], [y]
    return file.model


def files() -> dict[str, bytes]:
    samples = np.random.RandomState(7).randint(-128, 128, (2, 1, 4, 6, 4)).astype(np.int8)
    model = free_shapes_model()
    interpreter = Interpreter(
        model_content=pack(model),
        experimental_op_resolver_type=OpResolverType.BUILTIN_REF,
        experimental_preserve_all_tensors=True,
    )
    interpreter.allocate_tensors()

    def run(sample: Array) -> Any:  # noqa: ANN401
        interpreter.set_tensor(0, sample)
        interpreter.invoke()
        return interpreter.get_tensor

    return {
        "free-shapes.tflite": pack(model),
        "free-shapes.input.bin": samples.tobytes(),
        "free-shapes.sha256": sums_of(model, samples, run).encode(),
    }
