"""The port's side of `qx verify --exec`: a case a line comes in, an answer a line goes out."""

import json
import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# An i4 takes a byte here. NumPy has no bf16.
DTYPES: dict[str, np.dtype[Any]] = {
    "f64": np.dtype(np.float64),
    "f32": np.dtype(np.float32),
    "f16": np.dtype(np.float16),
    "i64": np.dtype(np.int64),
    "i32": np.dtype(np.int32),
    "i16": np.dtype(np.int16),
    "i8": np.dtype(np.int8),
    "u8": np.dtype(np.uint8),
    "i4": np.dtype(np.int8),
}


class Unsupported(Exception):
    """The runtime lacks what the case asks for. The message goes to the log."""


def need(condition: object, what: str) -> None:
    if not condition:
        raise Unsupported(f"needs {what}")


@dataclass(frozen=True, eq=False)
class Tensor:
    type: str
    shape: tuple[int, ...]
    scale: tuple[float, ...] = ()
    zero_point: tuple[int, ...] = ()  # as long as scale
    axis: int | None = None
    data: Array | None = None

    @property
    def values(self) -> Array:
        if self.data is None:
            raise Unsupported("needs a tensor's data")
        return self.data


@dataclass(frozen=True)
class Case:
    op: str
    profile: str
    attrs: dict[str, Any]
    inputs: list[Tensor]  # without an absent bias
    outputs: list[Tensor]


def read_floats(entries: list[float | str], dtype: np.dtype[Any]) -> Array:
    values = np.zeros(len(entries), dtype)
    bits = values.view(f"u{dtype.itemsize}")
    with np.errstate(over="ignore"):
        for i, entry in enumerate(entries):
            if isinstance(entry, str) and entry.startswith("0x"):
                bits[i] = int(entry, 16)
            else:
                values[i] = float(entry)
    return values


def read_tensor(fields: dict[str, Any]) -> Tensor:
    need(fields["type"] in DTYPES, f"a type other than {fields['type']}")
    dtype, shape = DTYPES[fields["type"]], tuple(fields["shape"])
    need(math.prod(max(size, 1) for size in shape) < 2**31, "a size within 32 bits")
    scale = tuple(read_floats(fields.get("scale", []), DTYPES["f32"]).tolist())
    zero_point = tuple(fields.get("zero_point", [0]))
    if len(zero_point) == 1:
        zero_point *= len(scale)
    data = fields.get("data")
    if data is not None:
        data = read_floats(data, dtype) if dtype.kind == "f" else np.array(data, dtype)
        data = data.reshape(shape)
    return Tensor(fields["type"], shape, scale, zero_point, fields.get("axis"), data)


def read_case(fields: dict[str, Any]) -> Case:
    return Case(
        fields["op"],
        fields.get("profile", "tflm"),
        fields.get("attrs", {}),
        [read_tensor(tensor) for tensor in fields["inputs"] if tensor is not None],
        [read_tensor(tensor) for tensor in fields["outputs"]],
    )


def entries_of(values: Array) -> list[int] | list[str]:
    """Floats go as their bits, which keeps a NaN's payload."""
    flat, size = values.ravel(), values.dtype.itemsize
    if flat.dtype.kind == "f":
        return [f"0x{bits:0{2 * size}x}" for bits in flat.view(f"u{size}").tolist()]
    return list(flat.tolist())


def serve(run: Callable[[Case], Array]) -> None:
    """Answers each case with the one output that `run` gives, until the input ends."""
    for line in sys.stdin:
        fields = json.loads(line)
        answer = {"id": fields["id"]}
        try:
            answer["outputs"] = [{"data": entries_of(run(read_case(fields)))}]
        except Unsupported as reason:
            print("unsupported:", " ".join(str(reason).split()))
            answer["unsupported"] = True
        print(json.dumps(answer), flush=True)
