// Families that fill a layer and then move a scale: far, so that results overflow, or by bisection
// to where the last bits of a multiplier decide.
#include <math.h>

#include "layer_families.h"
#include "ref/mistakes.h"

#define PARTING_TRIES 60

static bool gives(gen_builder *b, float *scale, uint32_t bits, const void *outputs, size_t count)
{
    *scale = qx_f32_of_bits(bits);
    (void)ref_compute(&b->call, &(ref_run){0});
    return memcmp(b->outputs->data, outputs, qx_bytes_of(b->outputs->type, count)) == 0;
}

// The outputs as the call stands.
static const void *answer_of(gen_builder *b)
{
    const size_t bytes = qx_bytes_of(b->outputs->type, qx_elements_of(b->outputs));
    (void)ref_compute(&b->call, &(ref_run){0});
    return memcpy(arena_take(&b->memory, bytes, 1), b->outputs->data, bytes);
}

void gen_bisect_scale_for(gen_builder *b, size_t count, float *scale, uint32_t places, bool after)
{
    const void *before = answer_of(b);
    uint32_t low = qx_bits_of_f32(*scale);
    uint32_t high = low + places;
    while (high - low > 1) {
        const uint32_t middle = low + (high - low) / 2;
        *(gives(b, scale, middle, before, count) ? &low : &high) = middle;
    }
    *scale = qx_f32_of_bits(after ? high : low);
}

void gen_bisect_scale(gen_builder *b, float *scale, uint32_t places, bool after)
{
    gen_bisect_scale_for(b, qx_elements_of(b->outputs), scale, places, after);
}

// The bias of a layer with one filter scale is checked against the output's, and a tiny one fails.
static void build_sound(gen_builder *b, bool may_share_scale)
{
    if (qx_op_is_weighted(b->call.op)) {
        gen_plan plan = gen_draw_plan(b);
        plan.types = gen_types_at(0);
        plan.one_scale = plan.one_scale && may_share_scale;
        plan.budget = 900;
        gen_build_plan(b, &plan);
    } else {
        (b->call.op == QX_OP_MEAN ? gen_sound_mean : gen_sound_binary)(b);
    }
    b->attrs.activation = QX_ACTIVATION_NONE;
}

static void magnify(gen_builder *b, int exponent, const char *aim)
{
    build_sound(b, exponent < 16);
    *gen_scales(b->outputs) = ldexpf(*gen_scales(b->outputs), -exponent);
    gen_explain(b, aim);
}

static void clamping(gen_builder *b)
{
    magnify(b, 10 + (int)(b->number % 4), "results that would wrap in 16 bits");
}

// A mean's size lowers its shift, but never below -31.
static void mean_clamping(gen_builder *b)
{
    if (!gen_ends_round(b, 9, 5)) {
        clamping(b);
        return;
    }
    const int exponent = 24 + (int)(b->number % 9);
    build_sound(b, true);
    *gen_scales(b->outputs) = *gen_scales(b->inputs) * gen_f32(&b->random, exponent, exponent);
    gen_explain(b, "a ratio of scales around the least shift");
}

static void saturation(gen_builder *b)
{
    magnify(b, 27 + (int)(b->number % 2), "a left shift that passes the ends of i32");
}

static bool catches(gen_builder *b, const ref_mistake *mistake)
{
    const void *right = answer_of(b);
    return ref_compute_wrongly(mistake, &b->call, NULL) == QX_OK &&
           memcmp(b->outputs->data, right, qx_elements_of(b->outputs)) != 0;
}

static void last_bits(gen_builder *b)
{
    const bool product = b->call.op == QX_OP_MUL && b->number % 2 == 1;
    const ref_mistake *mistake =
        ref_mistake_named(product ? "product-in-f32" : "multiplier-in-f32");
    build_sound(b, true);
    float *scale = gen_scales(b->outputs);
    const float first = *scale;
    for (size_t attempt = 0; attempt < PARTING_TRIES && !catches(b, mistake); attempt++) {
        *scale = first * gen_f32(&b->random, 0, 0);
        gen_bisect_scale(b, scale, 1 << 20, attempt % 2 == 0);
    }
    gen_explain(b, "a result that differs if the multiplier has been through f32");
}

// With one scale 1 - 2^-19 times the other, operands that cancel leave a sum of a few units, and
// the output's multiplier halves it.
static void cancellation(gen_builder *b)
{
    const qx_shape shape = {1, {41}};
    const qx_tensor *first = gen_input(b, gen_activations(b, QX_I8, shape));
    const qx_tensor *second = gen_input(b, gen_activations(b, QX_I8, shape));
    gen_output(b, gen_activations(b, QX_I8, shape));
    const float scale = gen_power_of_two(&b->random, -6, -2);
    *gen_scales(first) = scale;
    *gen_scales(second) = scale * (1 - 0x1p-19F);
    *gen_scales(b->outputs) = ldexpf(scale, (int)(b->number % 3) - 18);
    for (size_t i = 0; i < shape.dims[0]; i++) {
        const int distance = gen_int(&b->random, -50, 50);
        gen_put(first, i, qx_zero_point_of(first, 0) + distance);
        gen_put(second, i,
                qx_zero_point_of(second, 0) + (b->call.op == QX_OP_ADD ? -distance : distance));
    }
    gen_explain(b, "operands that cancel, so that the ties of the high multiply show");
}

const gen_family gen_output_scale_families[] = {
    GEN_THREE_OPS(QX_OP_FULLY_CONNECTED, GEN_TFLM, "clamping", clamping, 4, 1),
    GEN_THREE_OPS(QX_OP_ADD, GEN_TFLM, "clamping", clamping, 4, 1),
    {QX_OP_MEAN, GEN_TFLM, "clamping", mean_clamping, 9, 1},
    GEN_THREE_OPS(QX_OP_FULLY_CONNECTED, GEN_TFLM, "saturation", saturation, 2, 0),
    {QX_OP_MUL, GEN_TFLM, "saturation", saturation, 2, 0},
    {QX_OP_MEAN, GEN_TFLM, "saturation", saturation, 2, 0},
    {QX_OP_MUL, GEN_TFLM, "last-bits", last_bits, 8, 4},
    {QX_OP_MEAN, GEN_TFLM, "last-bits", last_bits, 6, 3},
    GEN_TWO_OPS(QX_OP_ADD, GEN_TFLM, "cancellation", cancellation, 6, 3),
    {0},
};
