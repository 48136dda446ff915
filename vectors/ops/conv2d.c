// Cases of conv2d.
#include "generate/layer_families.h"

static const gen_family families[] = {
    {GEN_ALL, "depths", gen_input_depths, 60, 2},
    {0},
};

const gen_operation gen_conv2d_operation = {
    .families = {families, gen_weighted_families, gen_weighted_shape_families,
                 gen_convolution_families, gen_convolution_path_families,
                 gen_network_filter_families, gen_explicit_padding_families},
    .sound = gen_sound_plan,
    .fill = gen_fill_weighted,
};
