"""Bit-exact quantization and .tflite models on NumPy arrays, and a check of your own kernels."""

from . import _native
from ._call import Call, Refused, Tensor, Unsupported
from ._model import Model
from ._operations import (
    activation_range,
    choose_scale,
    conv_params,
    dequantize,
    quantize,
    quantize_multiplier,
    quantize_symmetric,
    rescale,
)
from ._verify import Report, verify

__version__: str = _native.version

__all__ = [
    "Call",
    "Model",
    "Refused",
    "Report",
    "Tensor",
    "Unsupported",
    "activation_range",
    "choose_scale",
    "conv_params",
    "dequantize",
    "quantize",
    "quantize_multiplier",
    "quantize_symmetric",
    "rescale",
    "verify",
]

# Tracebacks then show the public names.
Refused.__module__ = Unsupported.__module__ = __name__
