// conv2d: the sum over all taps (i, j) and input channels k, with w[c, i, j, k].
#include "weighted.h"

static int64_t products(const evaluation *e, size_t element)
{
    const ref_position at = ref_position_of(e, element);
    const int32_t height = e->window.along[0].taps;
    const int32_t width = e->window.along[1].taps;
    const size_t depth = e->input_channels;
    int64_t sum = 0;
    for (int32_t i = 0; i < height; i++) {
        for (int32_t j = 0; j < width; j++) {
            size_t pixel = 0;
            if (!ref_pixel_under(e, at, i, j, &pixel)) {
                continue;
            }
            const size_t tap =
                (at.channel * (size_t)height + (size_t)i) * (size_t)width + (size_t)j;
            for (size_t k = 0; k < depth; k++) {
                sum += ref_product(e, pixel * depth + k, tap * depth + k);
            }
        }
    }
    return sum;
}

const ref_definition ref_conv2d_definition = {
    .prepare = ref_prepare_weighted,
    .products = products,
    .is_matrix_product = true,
};
