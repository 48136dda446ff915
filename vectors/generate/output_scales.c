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
        (b->operation->sound != NULL ? b->operation->sound : gen_build_sound)(b);
    }
    b->attrs.activation = QX_ACTIVATION_NONE;
}

static void magnify(gen_builder *b, int exponent, const char *aim)
{
    build_sound(b, exponent < 16);
    *gen_scales(b->outputs) = ldexpf(*gen_scales(b->outputs), -exponent);
    gen_explain(b, aim);
}

void gen_clamped_results(gen_builder *b)
{
    magnify(b, 10 + (int)(b->number % 4), "results that would wrap in 16 bits");
}

void gen_saturated_shift(gen_builder *b)
{
    magnify(b, 27 + (int)(b->number % 2), "a left shift that passes the ends of i32");
}

static bool catches(gen_builder *b, const ref_mistake *mistake)
{
    const void *right = answer_of(b);
    return ref_compute_wrongly(mistake, &b->call, NULL) == QX_OK &&
           memcmp(b->outputs->data, right, qx_elements_of(b->outputs)) != 0;
}

void gen_catch_in_last_bits(gen_builder *b, const char *mistake_name)
{
    const ref_mistake *mistake = ref_mistake_named(mistake_name);
    build_sound(b, true);
    float *scale = gen_scales(b->outputs);
    const float first = *scale;
    for (size_t attempt = 0; attempt < PARTING_TRIES && !catches(b, mistake); attempt++) {
        *scale = first * gen_f32(&b->random, 0, 0);
        gen_bisect_scale(b, scale, 1 << 20, attempt % 2 == 0);
    }
    gen_explain(b, "a result that differs if the multiplier has been through f32");
}
