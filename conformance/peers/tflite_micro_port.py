"""TensorFlow Lite Micro as a port, for the profiles `tflm` and `tflm-f64`."""

from tflite_micro.python.tflite_micro.runtime import Interpreter

from protocol import Array, Case, Unsupported, need, serve
from tflite_file import fed_inputs, need_f64_where_it_differs, one_operator_model

ARENA_BYTES = 16 << 20


def check_supported(case: Case) -> None:
    """What the runtime lacks but doesn't refuse: it would abort, or ignore part of the model."""
    need(case.profile in ("tflm", "tflm-f64"), "profile tflm or tflm-f64")
    need_f64_where_it_differs(case)
    activations = [*fed_inputs(case).values(), *case.outputs]
    need(all(len(tensor.scale) <= 1 for tensor in activations), "one scale, except in weights")
    if case.op == "slice":
        need(len(case.inputs[0].shape) <= 5, "a rank up to 5")
    if case.op == "strided_slice":
        need(case.inputs[1].shape == (len(case.inputs[0].shape),), "an entry for each dimension")
        ignored = ("ellipsis_mask", "new_axis_mask", "offset")
        need(not any(map(case.attrs.get, ignored)), "no ellipsis, new axis or offset")
    if case.op == "depthwise_conv2d":
        need(len(case.inputs) == 3, "a bias")


def run(case: Case) -> list[Array]:
    model, feeds = one_operator_model(case)
    check_supported(case)
    try:
        interpreter = Interpreter.from_bytes(model, arena_size=ARENA_BYTES)
        for index, values in enumerate(feeds):
            interpreter.set_input(values, index)
        interpreter.invoke()
    except (RuntimeError, ValueError) as refusal:
        raise Unsupported(refusal) from refusal
    # Copied out of the interpreter's arena.
    return [interpreter.get_output(index).copy() for index in range(len(case.outputs))]


if __name__ == "__main__":
    serve(run)
