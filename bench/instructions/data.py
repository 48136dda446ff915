"""Writes the arrays that data.h declares. As constants they stay in a board's flash."""

import random

COUNT = 4096


def define(element: str, name: str, values: list[object]) -> None:
    print(f"_Alignas(16) const {element} {name}[] = {{{', '.join(map(str, values))}}};")


def main() -> None:
    draw = random.Random(1).random
    print('#include "data.h"')
    define("float", "sample_values", [f"{draw() * 27 - 13.5:.6f}F" for _ in range(COUNT)])
    define("int8_t", "sample_codes", [int(draw() * 256) - 128 for _ in range(COUNT)])
    define("int8_t", "sample_weights", [int(draw() * 255) - 127 for _ in range(COUNT)])
    define("int32_t", "sample_biases", [int(draw() * 10001) - 5000 for _ in range(64)])
    steps = [1 + channel * 37 % 101 / 101 for channel in range(64)]
    define("float", "sample_weight_scales", [f"{0.002 * step:.9e}F" for step in steps])
    define("float", "sample_bias_scales", [f"{0.05 * 0.002 * step:.9e}F" for step in steps])


if __name__ == "__main__":
    main()
