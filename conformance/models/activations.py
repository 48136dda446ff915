"""A chain of activations. Three have an output whose scale TFLite Micro doesn't read."""

from sample import Layer, activation, layer_sums, sample_image, serialize

from protocol import Tensor

SHAPE = (1, 16, 16, 3)


def activations_model() -> bytes:
    def wide(scale: float, zero_point: int = 0) -> Tensor:
        return Tensor("i16", SHAPE, (scale,), (zero_point,))

    outputs = [
        ("elu", activation(SHAPE, 0.035, -99)),
        ("relu6", activation(SHAPE, 0.03, -20)),
        ("tanh", activation(SHAPE, 1 / 127, 2)),
        ("abs", activation(SHAPE, 0.005, -120)),
        ("rsqrt", activation(SHAPE, 0.02, -30)),
        ("logistic", activation(SHAPE, 1 / 255, -128)),
        ("requantize", wide(0.0001)),
        ("relu", wide(0.00007)),
        ("tanh", wide(2**-15)),
        ("logistic", wide(1 / 32767)),
        ("softmax", wide(2**-15)),
        ("requantize", activation(SHAPE, 0.002, -100)),
        ("log_softmax", activation(SHAPE, 1 / 16, 127)),
        ("softmax", wide(2**-16, -32768)),
        ("cast", Tensor("f32", SHAPE)),
    ]
    inputs = [activation(SHAPE, 2**-4, 3), *(output for _, output in outputs)]
    layers: list[Layer] = [(op, {}, [x], y) for x, (op, y) in zip(inputs, outputs, strict=False)]
    return serialize(layers)


def files() -> dict[str, bytes]:
    model = activations_model()
    return {
        "activations.tflite": model,
        "activations.sha256": layer_sums(model, sample_image()).encode(),
    }
