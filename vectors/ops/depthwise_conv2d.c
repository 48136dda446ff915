// Cases of depthwise_conv2d.
#include "generate/layer_families.h"

static void multipliers(gen_builder *b)
{
    static const size_t fans[] = {3, 2, 4, 8, 5, 16, 7, 17, 32};
    static const size_t inputs[] = {5, 1, 2, 8, 3};
    gen_plan plan = gen_draw_plan(b);
    gen_pin(&plan, GEN_FAN, GEN_TURN_OF(b, fans));
    gen_pin(&plan, GEN_INPUTS, GEN_TURN_OF(b, inputs));
    gen_build_explained(b, &plan, "several output channels for each input channel");
}

static const gen_family families[] = {
    {GEN_ALL, "multipliers", multipliers, 36, 3},
    {0},
};

const gen_operation gen_depthwise_conv2d_operation = {
    .families = {families, gen_weighted_families, gen_weighted_shape_families,
                 gen_convolution_families, gen_depthwise_path_families, gen_network_filter_families,
                 gen_explicit_padding_families},
    .sound = gen_sound_plan,
    .fill = gen_fill_weighted,
};
