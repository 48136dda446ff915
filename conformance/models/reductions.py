"""Models of resize_bilinear and the reductions."""

import numpy as np
from sample import layer_sums

from protocol import Array, Tensor
from tflite_file import ModelBuilder


def codes(shape: tuple[int, ...], scale: float, zero_point: int = 0, of: str = "i8") -> Tensor:
    return Tensor(of, shape, scale=(scale,), zero_point=(zero_point,))


def size_of(resized: Tensor) -> Tensor:
    return Tensor("i32", (2,), data=np.array(resized.shape[1:3], np.int32))


def sound_model() -> bytes:
    image, resized = codes((1, 16, 16, 3), 0.05, -3), codes((1, 23, 9, 3), 0.05, -3)
    unit, sums = codes(resized.shape, 1 / 128), codes((1, 9, 3), 0.06, 2)
    largest, least = codes((1, 1, 3), 0.06, 2), codes((1, 9), 0.06, 2)
    classes, columns = Tensor("i32", (1, 9)), Tensor("i32", (1, 3))
    model = ModelBuilder()
    model.add("resize_bilinear", {"half_pixel_centers": True}, [image, size_of(resized)], resized)
    model.add("l2_normalization", {}, [resized], unit)
    model.add("sum", {"axes": [1]}, [unit], sums)
    model.add("reduce_max", {"axes": [1]}, [sums], largest)
    model.add("reduce_min", {"axes": [-1]}, [sums], least)
    model.add("arg_max", {"axis": -1}, [sums], classes)
    model.add("arg_min", {"axis": 1}, [sums], columns)
    return model.finish([image], [largest, least, classes, columns])


def faulty_model() -> bytes:
    """The last two layers are the nearest that are sound to the two before them."""
    pixel, rescaled = codes((1, 1, 1, 2), 0.05), codes((1, 2, 2, 2), 0.1)
    unit = codes(rescaled.shape, 1 / 64)
    model = ModelBuilder()
    model.add("resize_bilinear", {}, [pixel, size_of(rescaled)], rescaled)
    model.add("l2_normalization", {}, [rescaled], unit)
    inputs, outputs = [pixel], [unit]
    for width, terms in ((55, 65537), (54, 65536)):
        row = codes((1, 1, width, 2), 0.05)
        many, total = codes((terms,), 0.1, of="i16"), codes((1,), 10, of="i16")
        model.add("resize_bilinear", {}, [pixel, size_of(row)], row)
        model.add("sum", {"axes": [0]}, [many], total)
        inputs.append(many)
        outputs += [row, total]
    return model.finish(inputs, outputs)


def files(image: Array) -> dict[str, bytes]:
    sound = sound_model()
    return {
        "reductions.tflite": sound,
        "reductions.sha256": layer_sums(sound, image).encode(),
        "faulty-reductions.tflite": faulty_model(),
    }
