"""Where a real runtime is known to part from its profile. docs/runtimes.md explains each."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Vector = dict[str, Any]  # a line of a vector file

SMALLEST_NORMAL = 2.0**-126


@dataclass(frozen=True)
class Difference:
    name: str  # also the id of its smallest case in differences.jsonl
    peers: tuple[str, ...]
    profile: str
    ops: tuple[str, ...]
    verdict: str = "mismatch"
    condition: Callable[[Vector], bool] = lambda _: True

    def explains(self, peer: str, verdict: str, case: Vector) -> bool:
        return (
            peer in self.peers
            and verdict == self.verdict
            and case.get("profile", "tflm") == self.profile
            and case["op"] in self.ops
            and self.condition(case)
        )


def codes_of(case: Vector) -> Vector:
    codes: Vector = case["outputs" if case["op"] == "quantize" else "inputs"][0]
    return codes


def scale_of(case: Vector) -> float:
    return float(codes_of(case).get("scale", [1])[0])


def has_subnormal_scale(case: Vector) -> bool:
    return scale_of(case) < SMALLEST_NORMAL


def depends_on_subnormals(case: Vector) -> bool:
    """A subnormal value can reach half a step, or the scale's reciprocal is subnormal."""
    return not 2 * SMALLEST_NORMAL <= scale_of(case) <= 1 / SMALLEST_NORMAL


def is_empty_per_channel(case: Vector) -> bool:
    codes = codes_of(case)
    return math.prod(codes["shape"]) == 0 and len(codes["scale"]) > 1


def has_one_weight_scale(case: Vector) -> bool:
    return len(case["inputs"][1]["scale"]) == 1


def has_integer_input(case: Vector) -> bool:
    return bool(case["inputs"][0]["type"] != "f32")


def has_u8_input(case: Vector) -> bool:
    return bool(case["inputs"][0]["type"] == "u8")


CONVERSIONS = ("quantize", "dequantize")
CONVOLUTIONS = ("conv2d", "depthwise_conv2d")

DIFFERENCES = [
    Difference(
        "flushed-subnormals",
        ("xnnpack", "litert"),
        "xnnpack",
        CONVERSIONS,
        condition=depends_on_subnormals,
    ),
    Difference(
        "subnormal-scale", ("litert",), "xnnpack", ("quantize",), "crash", has_subnormal_scale
    ),
    Difference(
        "empty-per-channel", ("litert",), "tflm", CONVERSIONS, "crash", is_empty_per_channel
    ),
    Difference(
        "rounded-once", ("litert",), "tflm", ("fully_connected",), condition=has_integer_input
    ),
    Difference("u8-exact-product", ("litert",), "tflm", CONVOLUTIONS, condition=has_u8_input),
    Difference("float-table", ("litert",), "tflm", ("logistic", "tanh")),
    Difference("sub-in-double", ("litert", "tflite-micro"), "tflm", ("sub",)),
    Difference(
        "exact-product",
        ("tflite-micro",),
        "tflm",
        ("fully_connected",),
        condition=has_one_weight_scale,
    ),
]
