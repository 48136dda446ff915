// Cases of conv2d.
#include "generate/layer_families.h"

// Kernels take a group's pixels and channels in pairs or fours, and its depth in vectors.
static void groups(gen_builder *b)
{
    static const size_t counts[] = {2, 4, 8, 3};
    static const size_t inputs[] = {4, 1, 3, 8, 2, 16, 5};
    static const size_t fans[] = {2, 1, 4, 3, 5};
    static const gen_types others[] = {{QX_I16, QX_I8, QX_I64, QX_I16},
                                       {QX_U8, QX_U8, QX_I32, QX_U8},
                                       {QX_I8, QX_I4, QX_I32, QX_I8},
                                       {QX_I16, QX_I8, QX_I32, QX_I16}};
    gen_plan plan = gen_draw_plan(b);
    plan.types = b->number % 5 < 3 ? gen_types_at(0) : others[b->number / 5 % QX_COUNT_OF(others)];
    plan.groups = counts[b->number % QX_COUNT_OF(counts)];
    gen_pin(&plan, GEN_INPUTS, inputs[b->number % QX_COUNT_OF(inputs)]);
    gen_pin(&plan, GEN_FAN, fans[b->number / 2 % QX_COUNT_OF(fans)]);
    if (b->number % 3 != 2) {
        gen_set_window(b, &plan, b->number % 3 == 0 ? 3 : 1, gen_one_in(&b->random, 3) ? 2 : 1);
    } else if (b->number % 2 == 0) { // along time
        gen_pin(&plan, GEN_HEIGHT, 1);
        gen_pin(&plan, GEN_TAPS_DOWN, 1);
        gen_pin(&plan, GEN_TAPS_ACROSS, 3);
        b->attrs.stride[0] = b->attrs.dilation[0] = b->attrs.dilation[1] = 1;
    }
    gen_build_explained(b, &plan, "groups of channels, each with its own part of the input");
}

static void uneven_groups(gen_builder *b)
{
    gen_build_sound(b);
    b->inputs->shape.dims[3] *= 2;
    b->inputs->data = arena_take(&b->memory, qx_elements_of(b->inputs), 1);
    b->why = "three output channels don't fall into two groups";
}

static const gen_family families[] = {
    {GEN_ALL, "depths", gen_input_depths, 60, 2},
    {GEN_TFLM, "groups", groups, 84, 4},
    {GEN_F64, "groups", groups, 0, 20},
    {QX_BIT(QX_PROFILE_TFLM), "group-refusals", uneven_groups, 1, 0},
    {0},
};

const gen_operation gen_conv2d_operation = {
    .families = {families, gen_weighted_families, gen_weighted_shape_families,
                 gen_convolution_families, gen_convolution_path_families,
                 gen_network_filter_families, gen_explicit_padding_families},
    .sound = gen_sound_plan,
    .fill = gen_fill_weighted,
};
