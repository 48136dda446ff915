"""A .tflite model, run by the library."""

import os
import threading
import warnings
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import floats, holds_floats, integers, plain_array
from ._call import DTYPES, Array, Call, Refused, Tensor, Unsupported, make_call
from ._operations import quantize

MAX_FILE_BYTES = 1 << 30
TOO_LARGE = "the file is beyond the limit of 1 GiB"

Content = bytes | bytearray | memoryview


def own_copy(content: Content) -> bytes:
    """The model points into its file, which therefore must not change."""
    if memoryview(content).nbytes > MAX_FILE_BYTES:
        raise Refused("overflow", TOO_LARGE)
    return bytes(content)


def read_file(path: str | os.PathLike[str]) -> bytes:
    content = bytearray()
    with open(os.fspath(path), "rb") as file:
        size = os.fstat(file.fileno()).st_size  # 0 for a pipe
        while max(size, len(content)) <= MAX_FILE_BYTES:
            chunk = file.read(1 << 20)
            if not chunk:
                return bytes(content)
            content += chunk
    raise Refused("overflow", TOO_LARGE)


def tensor_of(model: object, index: int, with_state: bool = False) -> Tensor:
    """Its arrays are views of bytes, and so can't be written."""
    name, type, shape, scales, zero_points, axis, data, variable = _native.tensor(model, index)
    data = None if variable and not with_state else data
    scale = np.frombuffer(scales or b"", np.float32)
    return Tensor(
        type=type,
        shape=tuple(shape),
        scale=scale,
        zero_point=np.frombuffer(zero_points or bytes(scale.nbytes), np.int32),
        axis=axis,
        data=None if data is None else np.frombuffer(data, DTYPES[type]).reshape(shape),
        name=name.decode(errors="backslashreplace"),
        index=index,
        variable=variable,
    )


def warn_of_losses(tensor: Tensor, values: Array, codes: Array, name: str) -> None:
    """A value that is only rounded stays within half a step of its code."""
    ends = np.iinfo(codes.dtype)
    at_ends = (codes == ends.min) | (codes == ends.max)
    steps = values[at_ends].astype(np.float64) / tensor.scale.item() + tensor.zero_point.item()
    clamped = np.count_nonzero(np.abs(steps - codes[at_ends]) > 0.5)
    nans = np.count_nonzero(np.isnan(values))
    if clamped or nans:
        low, high = (np.array([ends.min, ends.max]) - tensor.zero_point) * tensor.scale
        warnings.warn(
            f"{name}: of {values.size} values, {clamped} were clamped to {low:g}..{high:g}, "
            f"and {nans} were NaN and became 0",
            RuntimeWarning,
            stacklevel=5,
        )


def elements_for(tensor: Tensor, given: ArrayLike, name: str, profile: str) -> Array:
    array, dtype = plain_array(given, name), DTYPES[tensor.type]
    if tensor.type == "f32":
        return floats(array, "f32", name)
    if tensor.type == "bool":
        if array.dtype != dtype:
            raise TypeError(f"{name} must be of bool, not {array.dtype}")
        return np.ascontiguousarray(array).reshape(array.shape)
    if holds_floats(array) and dtype.kind != "f":
        codes = quantize(array, tensor.scale, tensor.zero_point, type=tensor.type, profile=profile)
        warn_of_losses(tensor, floats(array, "f32", name), codes, name)
        return codes
    # Pixels of uint8 would pass for int8 codes as long as they were dark, even in a list or an
    # image that has no dtype itself. Only Python's own integers have none.
    untyped = isinstance(given, list | tuple | int) and array.dtype == np.dtype(int)
    if not untyped and array.dtype.newbyteorder("=") != dtype:
        raise TypeError(f"{name} must be codes of {dtype} or floats, not {array.dtype}")
    if dtype.kind == "f":
        return floats(array, tensor.type, name)
    return integers(array, tensor.type, name)


def batch_of(tensor: Tensor, shape: tuple[int, ...], name: str) -> tuple[int | None, bool]:
    """The number of samples, or None for a single one, and whether that replaces a leading 1."""
    has_one = tensor.shape[:1] == (1,)
    if shape == tensor.shape or (has_one and shape == tensor.shape[1:]):
        return None, False
    if shape and (shape[1:] == tensor.shape or (has_one and shape[1:] == tensor.shape[1:])):
        return shape[0], len(shape) == len(tensor.shape)
    raise Refused("shape", f"{name} has shape {shape}: give {tensor.shape}, or a batch of those")


class Model:
    """A .tflite model, with a microcontroller's bits. Threads may share one, and take turns.

    `source` is the file's path, or its bytes.
    `profile` is that of every layer, but for the operations that `op_profiles` names. The
    default is today's TFLite Micro; "tflm" is its releases before 13 October 2026.
    """

    inputs: tuple[Tensor, ...]
    outputs: tuple[Tensor, ...]
    layers: tuple[Call, ...]  # in running order; only constants have data

    def __init__(
        self,
        source: str | os.PathLike[str] | Content,
        *,
        profile: str = "tflm-f64",
        op_profiles: Mapping[str, str] | None = None,
    ) -> None:
        profiles = dict(op_profiles or {})
        for op, name in profiles.items():
            if not _native.defines(name, op):
                raise Unsupported(f"profile {name} doesn't define {op}")
        self._input_profile = profiles.get(
            "quantize", profile if _native.defines(profile, "quantize") else "tflm"
        )
        self._lock = threading.Lock()
        place = "the bytes given" if isinstance(source, Content) else source
        try:
            file = own_copy(source) if isinstance(source, Content) else read_file(source)
            self._load(file, profile, profiles)
        except Refused as refusal:
            raise Refused(refusal.status, f"{place}: {refusal}") from None
        except Unsupported as lack:
            raise Unsupported(f"{place}: {lack}") from None

    def _load(self, file: bytes, profile: str, profiles: Mapping[str, str]) -> None:
        def profile_of(op: str) -> str:
            name = profiles.get(op, _native.profile_in_model(profile, op))
            if not _native.defines(name, op):
                raise Unsupported(f"profile {profile} doesn't define {op}; name it in op_profiles")
            return name

        model, layers, inputs, outputs = _native.load(file, profile_of)
        tensor = cache(lambda index: tensor_of(model, index))
        self._model = model
        self.inputs, self.outputs = tuple(map(tensor, inputs)), tuple(map(tensor, outputs))
        self.layers = tuple(
            make_call(
                f"layer-{number}/{label}",
                op,
                name,
                attrs,
                params,
                [tensor(index) if index >= 0 else None for index in sources],
                [tensor(index) for index in results],
            )
            for number, label, op, name, attrs, params, sources, results in layers
        )

    def _samples(self, inputs: tuple[ArrayLike, ...]) -> tuple[list[Array], int | None, bool]:
        """An array for each input, with the samples on a first axis, and their `batch_of`."""
        if len(inputs) != len(self.inputs):
            raise TypeError(f"the model takes {len(self.inputs)} inputs, not {len(inputs)}")
        arrays, batches = [], []
        for number, (tensor, given) in enumerate(zip(self.inputs, inputs, strict=True)):
            array = elements_for(tensor, given, f"input {number}", self._input_profile)
            count, replaces = batch_of(tensor, array.shape, f"input {number}")
            arrays.append(array.reshape(1 if count is None else count, *tensor.shape))
            batches.append((count, replaces))
        if len({count for count, _ in batches}) > 1:
            raise Refused("shape", "the inputs hold different numbers of samples")
        return arrays, batches[0][0] if batches else None, all(each for _, each in batches)

    def reset(self) -> None:
        """Forgets all earlier samples: the state is again that of a model just loaded."""
        with self._lock:
            _native.reset(self._model)

    def run(self, *inputs: ArrayLike, reset: bool = False) -> Any:  # noqa: ANN401 (the model decides)
        """The output's array, or a tuple of them if the model has several.

        An input is codes, or floats to quantize; one sample, or a batch along a first axis.
        State is carried from each sample to the next, and on to the next run. With `reset`, each
        sample starts from the first state.
        """
        arrays, count, replaces = self._samples(inputs)
        rows = 1 if count is None else count
        results = [np.empty((rows, *each.shape), DTYPES[each.type]) for each in self.outputs]
        with self._lock:
            for row in range(rows):
                sample, room = ([a[row : row + 1] for a in side] for side in (arrays, results))
                if reset:
                    _native.reset(self._model)
                _native.run(self._model, sample, room, False)
        if count is None:
            results = [result[0, ...] for result in results]
        elif replaces:
            results = [result[:, 0] if result.shape[1:2] == (1,) else result for result in results]
        return results[0] if len(results) == 1 else tuple(results)

    def trace(self, *inputs: ArrayLike) -> tuple[Call, ...]:
        """Runs one sample, and gives `layers` with the data of every input and output."""
        arrays, count, _ = self._samples(inputs)
        if count not in (None, 1):
            raise Refused("shape", f"trace takes one sample, not {count}")
        written = [tensor for layer in self.layers for tensor in layer.outputs]
        results = [np.empty(tensor.shape, DTYPES[tensor.type]) for tensor in written]
        sample = [array[0, ...].copy() for array in arrays]
        with self._lock:
            filled: dict[Tensor | None, Tensor] = {
                tensor: tensor_of(self._model, tensor.index, with_state=True)
                for layer in self.layers
                for tensor in layer.inputs
                if tensor is not None and tensor.variable and tensor.index is not None
            }
            _native.run(self._model, sample, results, True)
        for tensor, data in zip(self.inputs, sample, strict=True):
            filled[tensor] = replace(tensor, data=data)
        calls, values = [], iter(results)
        for layer in self.layers:
            read = tuple(filled.get(tensor, tensor) for tensor in layer.inputs)
            outputs = tuple(replace(tensor, data=next(values)) for tensor in layer.outputs)
            filled.update(zip(layer.outputs, outputs, strict=True))
            calls.append(replace(layer, inputs=read, outputs=outputs))
        return tuple(calls)
