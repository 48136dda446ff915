"""Builds .tflite files from operations in the terms of the vector format."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

from protocol import Array, Case, Tensor, need

TYPES = {
    "f32": schema.TensorType.FLOAT32,
    "f16": schema.TensorType.FLOAT16,
    "i64": schema.TensorType.INT64,
    "i32": schema.TensorType.INT32,
    "i16": schema.TensorType.INT16,
    "i8": schema.TensorType.INT8,
    "u8": schema.TensorType.UINT8,
    "i4": schema.TensorType.INT4,
}


@dataclass(frozen=True)
class Operator:
    builtin: str
    options: str | None = None  # the schema's table for its attributes
    operand: str | None = None  # an attribute that it takes as a constant second input


OPERATORS = {
    "quantize": Operator("QUANTIZE"),
    "requantize": Operator("QUANTIZE"),
    "dequantize": Operator("DEQUANTIZE"),
    "fully_connected": Operator("FULLY_CONNECTED", "FullyConnectedOptions"),
    "conv2d": Operator("CONV_2D", "Conv2DOptions"),
    "depthwise_conv2d": Operator("DEPTHWISE_CONV_2D", "DepthwiseConv2DOptions"),
    "add": Operator("ADD", "AddOptions"),
    "sub": Operator("SUB", "SubOptions"),
    "mul": Operator("MUL", "MulOptions"),
    "average_pool2d": Operator("AVERAGE_POOL_2D", "Pool2DOptions"),
    "max_pool2d": Operator("MAX_POOL_2D", "Pool2DOptions"),
    "mean": Operator("MEAN", "ReducerOptions", "axes"),
    "softmax": Operator("SOFTMAX", "SoftmaxOptions"),
    "logistic": Operator("LOGISTIC"),
    "tanh": Operator("TANH"),
    "pad": Operator("PAD", operand="paddings"),
    "transpose": Operator("TRANSPOSE", operand="perm"),
    "reshape": Operator("RESHAPE", operand="shape"),
    "concatenation": Operator("CONCATENATION", "ConcatenationOptions"),
}

WEIGHTED = ("fully_connected", "conv2d", "depthwise_conv2d")


def constant_bytes(tensor: Tensor) -> Array:
    flat = tensor.values.ravel()
    raw = flat.astype(flat.dtype.newbyteorder("<")).view(np.uint8)
    if tensor.type != "i4":
        return raw
    halves = np.pad(raw & 15, (0, raw.size % 2))
    packed: Array = halves[0::2] | halves[1::2] << 4
    return packed


def option_values(
    op: str, attrs: dict[str, Any], inputs: Sequence[Tensor], output: Tensor
) -> dict[str, Any]:
    """A value for every field of every options table; each table takes those that it has."""
    values = {
        "padding": getattr(schema.Padding, attrs.get("padding", "valid").upper()),
        "fusedActivationFunction": getattr(
            schema.ActivationFunctionType, attrs.get("activation", "none").upper()
        ),
        "beta": float(attrs.get("beta", 1)),
        "axis": attrs.get("axis", 0),
        "keepDims": len(output.shape) == len(inputs[0].shape),
        "keepNumDims": len(output.shape) != 2,
        "potScaleInt16": False,
    }
    values["strideH"], values["strideW"] = attrs.get("stride", (1, 1))
    values["dilationHFactor"], values["dilationWFactor"] = attrs.get("dilation", (1, 1))
    values["filterHeight"], values["filterWidth"] = attrs.get("window", (1, 1))
    if op == "depthwise_conv2d":
        values["depthMultiplier"] = output.shape[-1] // max(inputs[0].shape[-1], 1)
    if attrs.get("accumulator") == "i32":
        values["quantizedBiasType"] = schema.TensorType.INT32
    return values


class ModelBuilder:
    """Operations are added in running order. A tensor that has data becomes a constant."""

    def __init__(self) -> None:
        self._graph = schema.SubGraphT(tensors=[], operators=[])
        self._model = schema.ModelT(
            version=3, operatorCodes=[], subgraphs=[self._graph], buffers=[schema.BufferT()]
        )
        self._indices: dict[Tensor, int] = {}

    def add(self, op: str, attrs: dict[str, Any], inputs: Sequence[Tensor], output: Tensor) -> None:
        operator = OPERATORS[op]
        indices = [self._index_of(tensor) for tensor in inputs]
        if operator.operand:
            operand = np.array({"shape": output.shape, **attrs}[operator.operand], np.int32)
            indices.append(self._index_of(Tensor("i32", operand.shape, data=operand)))
        if op in WEIGHTED and len(inputs) == 2:
            indices.append(-1)
        node = schema.OperatorT(
            opcodeIndex=self._code_index(operator), inputs=indices, outputs=[self._index_of(output)]
        )
        if operator.options:
            node.builtinOptionsType = getattr(schema.BuiltinOptions, operator.options)
            node.builtinOptions = getattr(schema, operator.options + "T")()
            for field, value in option_values(op, attrs, inputs, output).items():
                if hasattr(node.builtinOptions, field):
                    setattr(node.builtinOptions, field, value)
        self._graph.operators.append(node)

    def finish(self, inputs: Sequence[Tensor], outputs: Sequence[Tensor]) -> bytes:
        self._graph.inputs = [self._index_of(tensor) for tensor in inputs]
        self._graph.outputs = [self._index_of(tensor) for tensor in outputs]
        builder = flatbuffers.Builder()
        builder.Finish(self._model.Pack(builder), file_identifier=b"TFL3")
        return bytes(builder.Output())

    def _code_index(self, operator: Operator) -> int:
        code = getattr(schema.BuiltinOperator, operator.builtin)
        listed = self._model.operatorCodes
        if all(entry.builtinCode != code for entry in listed):
            listed.append(schema.OperatorCodeT(builtinCode=code, deprecatedBuiltinCode=code))
        return [entry.builtinCode for entry in listed].index(code)

    def _index_of(self, tensor: Tensor) -> int:
        if tensor not in self._indices:
            self._indices[tensor] = len(self._indices)
            self._graph.tensors.append(self._describe(tensor))
        return self._indices[tensor]

    def _describe(self, tensor: Tensor) -> object:
        need(tensor.type in TYPES, f"a type other than {tensor.type}")
        entry = schema.TensorT(
            shape=list(tensor.shape), type=TYPES[tensor.type], name=f"t{self._indices[tensor]}"
        )
        if tensor.scale:
            entry.quantization = schema.QuantizationParametersT(
                scale=list(tensor.scale),
                zeroPoint=list(tensor.zero_point),
                quantizedDimension=tensor.axis or 0,
            )
        if tensor.data is not None:
            entry.buffer = len(self._model.buffers)
            self._model.buffers.append(schema.BufferT(data=constant_bytes(tensor)))
        return entry


def need_f64_where_it_differs(case: Case) -> None:
    """Both interpreters follow `tflm-f64`, and so `tflm` only where the two are the same."""
    x, y = case.inputs[0], case.outputs[0]
    one_scale = case.op == "fully_connected" and len(case.inputs[1].scale) == 1
    rescales = case.op in WEIGHTED and x.type != "f32" and y.type != "i32"
    differs = case.op == "sub" or (rescales and (one_scale or x.type == "u8"))
    need(case.profile != "tflm" or not differs, "profile tflm-f64")


def one_operator_model(case: Case) -> tuple[bytes, list[Array]]:
    """The file, and the values for its inputs. Weights and biases are constants in it."""
    need(case.op in OPERATORS, f"an operation other than {case.op}")
    need(not case.attrs.get("narrow"), "the type's whole range")
    need("scale_f64" not in case.attrs, "an f32 scale")
    fed = case.inputs[:1] if case.op in WEIGHTED else case.inputs
    need(all(tensor.type != "i4" for tensor in fed + case.outputs), "i4 in weights only")
    variables = [replace(tensor, data=None) for tensor in fed]
    model = ModelBuilder()
    model.add(case.op, case.attrs, variables + case.inputs[len(fed) :], case.outputs[0])
    return model.finish(variables, case.outputs), [tensor.values for tensor in fed]
