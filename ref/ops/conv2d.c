// conv2d: the sum over all taps (i, j) and the group's input channels k, with w[c, i, j, k].
#include "weighted.h"

const ref_definition ref_conv2d_definition = {
    .prepare = ref_prepare_weighted,
    .products = ref_convolution_products,
    .is_matrix_product = true,
};
