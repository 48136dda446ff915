"""A model whose every layer tells the profiles tflm and tflm-f64 apart, on any input."""

import numpy as np
from sample import Layer, activation, serialize

from protocol import Tensor


def two_releases_model() -> bytes:
    """The weights are 0, and each bias is a tie for a multiplier halfway between the profiles'."""
    layers: list[Layer] = []
    x = activation((1, 4), 0.3, 0)
    for _ in range(3):
        weights = Tensor(
            "i8", (4, 4), (float(np.float32(1e-7)),), (0,), 0, np.zeros((4, 4), np.int8)
        )
        product = x.scale[0] * weights.scale[0]
        rounded = float(np.float32(product))
        ties = np.array([90.5, -100.5, 110.5, -120.5]) * x.scale[0] * 2 / (product + rounded)
        bias = Tensor("i32", (4,), (rounded,), (0,), 0, np.rint(ties).astype(np.int32))
        layers.append(("fully_connected", {}, [x, weights, bias], activation((1, 4), 0.3, 0)))
        x = layers[-1][3]
    return serialize(layers)
