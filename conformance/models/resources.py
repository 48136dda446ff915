"""Models with resource variables, and with weights and shapes that their graphs compute."""

import hashlib
from collections.abc import Callable
from typing import Any
from unittest.mock import patch

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from tflite_micro.python.tflite_micro import runtime
from variants import pack

from protocol import Array

TYPES = schema.TensorType
Encoding = tuple[float, int]


class Graphs:
    """A file of several subgraphs, written in the schema's own terms."""

    def __init__(self) -> None:
        self.model = schema.ModelT(
            version=3, operatorCodes=[], subgraphs=[], buffers=[schema.BufferT()]
        )
        self.begin()

    def begin(self) -> None:
        self.graph = schema.SubGraphT(tensors=[], operators=[], inputs=[], outputs=[])
        self.model.subgraphs.append(self.graph)

    def tensor(
        self, shape: list[int], encoding: Encoding | None = None, kind: int = TYPES.INT8
    ) -> int:
        entry = schema.TensorT(shape=shape, type=kind, name=f"t{len(self.graph.tensors)}")
        if encoding:
            entry.quantization = schema.QuantizationParametersT(
                scale=[encoding[0]], zeroPoint=[encoding[1]]
            )
        self.graph.tensors.append(entry)
        return len(self.graph.tensors) - 1

    def constant(self, values: Array, encoding: Encoding | None = None) -> int:
        kind = getattr(TYPES, values.dtype.name.upper())
        index = self.tensor(list(values.shape), encoding, kind)
        self.graph.tensors[index].buffer = len(self.model.buffers)
        self.model.buffers.append(schema.BufferT(data=np.frombuffer(values.tobytes(), np.uint8)))
        return index

    def words(self, *values: int) -> int:
        return self.constant(np.array(values, "<i4"))

    def add(self, name: str, inputs: list[int], outputs: list[int], options: object = None) -> int:
        """Returns the first output."""
        code = getattr(schema.BuiltinOperator, name)
        self.model.operatorCodes.append(
            schema.OperatorCodeT(builtinCode=code, deprecatedBuiltinCode=min(code, 127))
        )
        kind = getattr(schema.BuiltinOptions, type(options).__name__[:-1]) if options else 0
        self.graph.operators.append(
            schema.OperatorT(len(self.model.operatorCodes) - 1, inputs, outputs, kind, options)
        )
        return outputs[0] if outputs else -1

    def handle(self, container: str | None, name: str) -> int:
        options = schema.VarHandleOptionsT(container, name)
        return self.add("VAR_HANDLE", [], [self.tensor([], kind=TYPES.RESOURCE)], options)


def resources_model() -> Any:  # noqa: ANN401 (the schema has no type information)
    """Two variables of one name. One starts with constants, and the other at its zero point."""
    codes, sums = (0.05, 0), (0.08, -7)
    file = Graphs()
    join = schema.ConcatenationOptionsT(axis=1)
    x = file.tensor([1, 4], codes)
    file.add("CALL_ONCE", [], [], schema.CallOnceOptionsT(1))
    history, last = file.handle("a", "memory"), file.handle("b", "memory")
    before = file.add("READ_VARIABLE", [history], [file.tensor([1, 8], codes)])
    old = file.add("READ_VARIABLE", [last], [file.tensor([1, 4], sums)])
    halves = [file.tensor([1, 4], codes) for _ in range(2)]
    axis = file.constant(np.array(1, "<i4"))
    file.add("SPLIT", [axis, before], halves, schema.SplitOptionsT(2))
    moved = file.add("CONCATENATION", [halves[1], x], [file.tensor([1, 8], codes)], join)
    file.add("ASSIGN_VARIABLE", [history, moved], [])
    again = file.handle(None, "memory")  # without a container, it is the first of that name
    after = file.add("READ_VARIABLE", [again], [file.tensor([1, 8], codes)])
    for addend in (x, halves[0]):
        total = file.add("ADD", [x, addend], [file.tensor([1, 4], sums)], schema.AddOptionsT())
        file.add("ASSIGN_VARIABLE", [last, total], [])
    # Both reads are used only now, after the assignments.
    both = file.add("CONCATENATION", [before, after], [file.tensor([1, 16], codes)], join)
    weights = file.add("RESHAPE", [both, file.words(4, 4)], [file.tensor([4, 4], codes)])
    y = file.tensor([1, 4], (0.6, 3))
    file.add("FULLY_CONNECTED", [old, weights, -1], [y], schema.FullyConnectedOptionsT())
    file.graph.inputs, file.graph.outputs = [x], [y]
    file.begin()
    first = file.constant(np.arange(-35, 45, 10, dtype=np.int8).reshape(1, 8), codes)
    file.add("ASSIGN_VARIABLE", [file.handle("a", "memory"), first], [])
    return file.model


def refused_models() -> dict[str, Any]:
    """The model above, with one thing each that can't be run as TFLite Micro would."""
    models = {
        name: resources_model()
        for name in ("computing", "late", "recursive", "unassigned", "unstarted", "handle")
    }
    called = models["computing"].subgraphs[1]
    called.operators.append(models["computing"].subgraphs[0].operators[0])
    operators = models["late"].subgraphs[0].operators
    operators.insert(4, operators.pop(0))
    models["recursive"].subgraphs[0].operators[0].builtinOptions.initSubgraphIndex = 0
    models["unassigned"].subgraphs[0].operators[8].builtinOptions.sharedName = "other"
    for tensor in models["unstarted"].subgraphs[0].tensors:
        tensor.type = TYPES.INT16 if tensor.shape == [1, 4] else tensor.type
    graph = models["handle"].subgraphs[0]
    graph.operators[-3].inputs[0] = graph.operators[1].outputs[0]
    return models


def sums_of(model: Any, samples: Array, run: Callable[[Array], Callable[[int], Array]]) -> str:  # noqa: ANN401
    """`run` takes a sample, and gives what reads a tensor."""
    graph = model.subgraphs[0]
    written = [index for node in graph.operators for index in node.outputs]
    lines = []
    for number, sample in enumerate(samples):
        read = run(sample)
        for index in written:
            if graph.tensors[index].type != TYPES.RESOURCE:
                digest = hashlib.sha256(read(index).tobytes()).hexdigest()
                lines.append(f"{digest}  sample-{number}/tensor-{index}.bin\n")
    return "".join(lines)


def micro_sums(model: Any, samples: Array) -> str:  # noqa: ANN401
    keeps = runtime.InterpreterConfig.kPreserveAllTensors
    # The binding makes room for only one variable a name.
    with patch.object(runtime, "count_resource_variables", return_value=8):
        interpreter = runtime.Interpreter.from_bytes(
            pack(model), arena_size=1 << 20, intrepreter_config=keeps
        )

    def run(sample: Array) -> Callable[[int], Array]:
        interpreter.set_input(sample, 0)
        interpreter.invoke()
        return lambda index: interpreter.GetTensor(index, 0)["tensor_data"]

    return sums_of(model, samples, run)


def files() -> dict[str, bytes]:
    samples = np.random.RandomState(5).randint(-128, 128, (4, 1, 4)).astype(np.int8)
    model = resources_model()
    return {
        "resources.tflite": pack(model),
        "resources.input.bin": samples.tobytes(),
        "resources.sha256": micro_sums(model, samples).encode(),
    } | {f"variables/{name}.tflite": pack(each) for name, each in refused_models().items()}
