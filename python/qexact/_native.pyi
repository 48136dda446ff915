"""The extension in python/native. Arrays are contiguous, aligned and in the processor's order."""

from collections.abc import Callable
from typing import Any, TypeAlias

from ._call import Array

# Type, shape, scales, zero points, axis and data.
_Operand: TypeAlias = tuple[str, tuple[int, ...], Array, Array, int | None, Array | None]
# Number, name, operation, profile, attributes, params, and the indices of the inputs and outputs.
_Layer: TypeAlias = tuple[
    int, str, str, str, dict[str, Any], dict[str, Any] | None, list[int], list[int]
]

version: str

def compute(
    op: str,
    profile: str,
    inputs: tuple[_Operand | None, ...],
    outputs: tuple[_Operand, ...],
    /,
    *,
    narrow: bool = False,
    axis: int | None = None,
    activation: str = "none",
    channels: int = 0,
) -> None:
    """Fills the outputs' data."""

def default_attrs(op: str, /) -> dict[str, Any]: ...
def defines(profile: str, op: str, /) -> bool: ...
def profile_in_model(profile: str, op: str, /) -> str:
    """The profile that an operation takes from its model's, which may not define it."""

def load(
    file: bytes, profile_of: Callable[[str], str], /
) -> tuple[object, list[_Layer], list[int], list[int]]:
    """A prepared model, its layers, and the indices of its inputs and outputs."""

def tensor(
    model: object, index: int, /
) -> tuple[bytes, str, list[int], bytes | None, bytes | None, int | None, bytes | None, bool]:
    """Name, type, shape, scales, zero points, axis, data, and whether it is variable."""

def reset(model: object, /) -> None: ...
def run(model: object, inputs: list[Array], results: list[Array], of_layers: bool, /) -> None:
    """Fills the results with the model's outputs, or with each layer's."""
