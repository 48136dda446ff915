// Five Newton steps from 1, with 28 fraction bits.
#include "inverse_root.h"

qx_pair qx_inverse_root(int32_t value)
{
    enum {
        ONE = 1 << 28,
        HALF_ROOT_OF_TWO = 1518500250
    };
    if (value <= 1) {
        return (qx_pair){INT32_MAX, 0};
    }
    int32_t shift = -11;
    for (; value >= 2 * ONE; value >>= 2) {
        shift--;
    }
    for (; value < ONE / 2; value <<= 2) {
        shift++;
    }
    const int32_t half_value = (value + 2) >> 2;
    int32_t root = ONE;
    for (int step = 0; step < 5; step++) {
        const int32_t cube =
            qx_shift_left_saturating(qx_multiply_high(qx_multiply_high(root, root), root), 6);
        root = qx_shift_left_saturating(
            qx_multiply_high(ONE + ONE / 2, root) - qx_multiply_high(half_value, cube), 3);
    }
    root = qx_multiply_high(root, HALF_ROOT_OF_TWO);
    return shift > 0 ? (qx_pair){root << shift, 0} : (qx_pair){root, shift};
}
