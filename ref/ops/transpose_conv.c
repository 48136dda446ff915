// transpose_conv: conv2d's sum, over the taps that carry an input pixel to the output's.
#include "weighted.h"

const ref_definition ref_transpose_conv_definition = {
    .prepare = ref_prepare_weighted,
    .products = ref_convolution_products,
    .is_matrix_product = true,
};
