"""A decoder with groups, upsampling and attention, and the faults that those layers can have."""

import numpy as np
from sample import Layer, activation, layer_sums, sample_image, serialize

from protocol import Tensor
from tflite_file import ModelBuilder


def decoder_model() -> bytes:
    random = np.random.RandomState(7)

    def weights(*shape: int, zero_point: int = 0) -> Tensor:
        codes = random.randint(-127, 128, shape).astype(np.int8)
        return Tensor("i8", shape, (2.0**-9,), (zero_point,), 0, codes)

    bias = Tensor("i32", (4,), (2.0**-13,), (0,), 0, np.array([900, -700, 0, 40], np.int32))
    image = activation((1, 16, 16, 3), 2**-4, 3)
    groups = activation((1, 4, 4, 6), 2**-4, -5)
    upsampled = activation((1, 8, 8, 4), 2**-5, -90)
    scores = activation((1, 8, 8, 8), 0.1, -128)
    mixed = activation((1, 8, 8, 5), 0.05, 7)
    up = {"padding": "same", "stride": (2, 2), "activation": "relu"}
    layers: list[Layer] = [
        ("conv2d", {"stride": (4, 4)}, [image, weights(6, 3, 3, 1)], groups),
        ("transpose_conv", up, [groups, weights(4, 4, 3, 6), bias], upsampled),
        ("batch_matmul", {"adj_y": True}, [upsampled, upsampled], scores),
        ("batch_matmul", {"adj_x": True}, [scores, weights(8, 5, zero_point=-9)], mixed),
        (
            "fully_connected",
            {},
            [mixed, weights(3, 5, zero_point=20)],
            activation((64, 3), 0.03, 0),
        ),
    ]
    return serialize(layers)


def faulty_model() -> bytes:
    """The first batch_matmul can overflow. The second is as deep, but its weights are small."""

    def wide(*shape: int) -> Tensor:
        return Tensor("i16", shape, (1.0,), (0,))

    one = Tensor("i8", (1, 1, 1, 1), (0.5,), (0,), 0, np.ones((1, 1, 1, 1), np.int8))
    bias = Tensor("i32", (1,), (0.5,), (0,), 0, np.ones(1, np.int32))
    row = activation((1, 33100), 1, -128)
    column = Tensor("i8", (33100, 1), (1.0,), (-128,), 0, np.zeros((33100, 1), np.int8))
    pixels = [wide(1, 1, 1, 1) for _ in range(3)]
    sums = [activation((1, 1), 1e7, 0) for _ in range(2)]
    model = ModelBuilder()
    model.add("transpose_conv", {}, [pixels[0], one, bias], pixels[1])
    model.add("transpose_conv", {"accumulator": "i32"}, [pixels[1], one], pixels[2])
    model.add("batch_matmul", {"adj_y": True}, [row, row], sums[0])
    model.add("batch_matmul", {}, [row, column], sums[1])
    return model.finish([pixels[0], row], [pixels[2], *sums])


def files() -> dict[str, bytes]:
    decoder = decoder_model()
    return {
        "decoder.tflite": decoder,
        "decoder.sha256": layer_sums(decoder, sample_image()).encode(),
        "faulty-products.tflite": faulty_model(),
    }
