// The kernels of a mistaken port: loops with a place for each fault. They run after the
// definition's own `prepare`, so a fault changes no refusal.
#include <math.h>
#include <stdlib.h>

#include "drivers/matrix.h"
#include "groups.h"
#include "quantizing.h"

typedef struct wrong_run {
    ref_run run; // first, so that an evaluation leads here
    const ref_combination *made;
    ref_faults faults;
    ref_rescaler *whole_rescale;
} wrong_run;

static const ref_faults *faults_of(const evaluation *e)
{
    return &((const wrong_run *)e->run)->faults;
}

static size_t channel_of(const evaluation *e, size_t i)
{
    return (faults_of(e)->channel != NULL ? faults_of(e)->channel : ref_channel_of)(&e->layout, i);
}

static double scale_of(const evaluation *e, const qx_tensor *codes, size_t channel)
{
    return (faults_of(e)->scale != NULL ? faults_of(e)->scale : ref_scale_of)(codes, channel);
}

static int32_t zero_point_of(const evaluation *e, const qx_tensor *codes, size_t channel)
{
    const ref_faults *faults = faults_of(e);
    return (faults->zero_point != NULL ? faults->zero_point : qx_zero_point_of)(codes, channel);
}

static int64_t code_of(const evaluation *e, size_t i, double scale, int32_t zero_point)
{
    if (faults_of(e)->encode == NULL) {
        return ref_quantize(e, i, scale, zero_point);
    }
    const double quotient = e->steps->quotient(((const float *)e->in[0].data)[i], scale);
    return faults_of(e)->encode(e->steps, ref_note(e, i, "quotient", quotient), zero_point,
                                e->bounds);
}

static int64_t quantized(const evaluation *e, size_t i)
{
    const size_t channel = channel_of(e, i);
    return code_of(e, i, scale_of(e, e->out, channel), zero_point_of(e, e->out, channel));
}

static qx_status quantize_by_own_scales(const evaluation *e)
{
    if (e->layout.channels == 0) {
        return QX_OK;
    }
    const float *values = e->in[0].data;
    float *scales = e->out[1].data;
    const size_t count = qx_elements_of(e->in);
    for (size_t channel = 0; channel < e->layout.channels; channel++) {
        scales[channel] = 0;
    }
    for (size_t i = 0; i < count; i++) {
        const size_t channel = channel_of(e, i);
        scales[channel] = fmaxf(scales[channel], isfinite(values[i]) ? fabsf(values[i]) : 0);
    }
    for (size_t channel = 0; channel < e->layout.channels; channel++) {
        scales[channel] = ref_symmetric_scale(e, scales[channel]);
    }
    for (size_t i = 0; i < count; i++) {
        ref_store_code(e->out, i, code_of(e, i, scales[channel_of(e, i)], 0));
    }
    return QX_OK;
}

static int64_t dequantized(const evaluation *e, size_t i)
{
    const qx_attrs *attrs = e->call->attrs;
    const size_t channel = channel_of(e, i);
    const double scale = attrs->has_scale_f64 ? attrs->scale_f64 : scale_of(e, e->in, channel);
    const double product =
        e->steps->decode(ref_code(e->in, i), zero_point_of(e, e->in, channel), scale);
    return qx_bits_of_f32((float)ref_note(e, i, "product", product));
}

static qx_status convert(evaluation *e)
{
    if (e->in[0].type == QX_F32) {
        return e->call->output_count == 1 ? ref_store_each(e, quantized)
                                          : quantize_by_own_scales(e);
    }
    if (qx_type_in(e->in[0].type, QX_FLOAT_TYPES)) {
        return ref_drive(e);
    }
    if (e->out[0].type == QX_F32) {
        return ref_store_each(e, dequantized);
    }
    e->params.input_offset = -zero_point_of(e, e->in, 0);
    e->params.output_offset = zero_point_of(e, e->out, 0);
    return ref_drive(e);
}

static int64_t finish(const evaluation *e, size_t i, double rescaled)
{
    if (faults_of(e)->encode == NULL) {
        return ref_finish(e, i, rescaled);
    }
    return faults_of(e)->encode(e->steps, rescaled, e->params.output_offset, ref_activation_of(e));
}

static int64_t finished(const evaluation *e, size_t i)
{
    return finish(e, i, e->definition->rescaled(e, i));
}

static int64_t weighted_code(const evaluation *e, size_t i, int64_t products)
{
    if (e->out[0].type == QX_I32) {
        return ref_weighted_code(e, i, products);
    }
    if (faults_of(e)->scale_sum == NULL || e->params.multipliers == NULL || e->wide) {
        return finish(e, i, ref_weighted_rescaled(e, i, products));
    }
    const size_t c = i % e->channels;
    const ref_pair pair = {e->params.multipliers[c], e->params.shifts[c]};
    return finish(e, i,
                  (double)faults_of(e)->scale_sum(e->steps, ref_wrap32(e, products),
                                                  (int32_t)ref_bias(e, i), pair));
}

// The `depth` values that output channel c reads at a pixel.
static void gather_values(const evaluation *e, size_t pixel, size_t c, size_t depth, double *patch)
{
    const ref_faults *faults = faults_of(e);
    const int32_t offset = e->params.input_offset;
    const double outside = faults->outside != NULL ? faults->outside(-offset) + offset : 0;
    for (size_t k = 0; k < depth; k++) {
        patch[k] = outside;
    }
    if (e->definition->is_matrix_product) {
        const size_t inputs = e->input_channels / e->groups;
        const size_t group = faults->source_channel != NULL
                                 ? faults->source_channel(c, e->groups, e->channels)
                                 : ref_group_of(e, c);
        ref_gather_patch(e, pixel, group * inputs, inputs, patch);
    } else if (faults->source_channel != NULL) {
        ref_gather_patch(e, pixel, faults->source_channel(c, e->input_channels, e->channels), 1,
                         patch);
    } else {
        ref_gather_patch(e, pixel, c / (e->channels / e->input_channels), 1, patch);
    }
    for (size_t k = 0; faults->centred != NULL && k < depth; k++) {
        patch[k] = faults->centred((int32_t)patch[k], e->in[0].type);
    }
}

// Lays out the terms of each sum as two rows, in the filter's order.
static qx_status sum_in_rows(const evaluation *e)
{
    const ref_faults *faults = faults_of(e);
    const bool one_patch = e->definition->is_matrix_product;
    const size_t depth = qx_elements_of(&e->in[1]) / e->channels;
    double *patch = calloc((e->channels + 1) * depth + 1, sizeof *patch);
    if (patch == NULL) {
        return QX_ERROR_MEMORY;
    }
    double *weights = patch + depth;
    for (size_t k = 0; k < e->channels * depth; k++) {
        weights[k] = (double)ref_weight(e, one_patch ? k : k % depth * e->channels + k / depth);
    }
    const size_t count = qx_elements_of(e->out);
    for (size_t i = 0; i < count; i++) {
        const size_t c = i % e->channels;
        if (ref_starts_patch(e, c) || faults->source_channel != NULL) {
            gather_values(e, i / e->channels, c, depth, patch);
        }
        const double *row = weights + c * depth;
        const int64_t products = faults->accumulate != NULL
                                     ? faults->accumulate(patch, e->params.input_offset, row, depth)
                                     : ref_dot_product(patch, row, depth);
        ref_store_code(e->out, i, weighted_code(e, i, products));
    }
    free(patch);
    return QX_OK;
}

static qx_status drive_with_faults(evaluation *e)
{
    const ref_faults *faults = faults_of(e);
    const ref_combination *made = ((const wrong_run *)e->run)->made;
    for (size_t i = 0; i < made->count; i++) {
        if (made->parts[i]->alter != NULL) {
            made->parts[i]->alter(e);
        }
    }
    if (faults->element != NULL) {
        return ref_store_each(e, faults->element);
    }
    if (e->definition->products != NULL && !ref_is_hybrid(e)) {
        const bool sums_wrongly = faults->outside != NULL || faults->centred != NULL ||
                                  faults->source_channel != NULL || faults->accumulate != NULL;
        return sums_wrongly && qx_elements_of(&e->in[1]) != 0 ? sum_in_rows(e)
                                                              : ref_sum_each(e, weighted_code);
    }
    // A layer with both forms has `element` for the types that aren't codes.
    const bool plain =
        e->definition->element != NULL && !qx_type_in(e->in->type, QX_ACTIVATION_TYPES);
    if (e->definition->rescaled != NULL && !plain) {
        return ref_store_each(e, finished);
    }
    const bool converts_wrongly = faults->channel != NULL || faults->scale != NULL ||
                                  faults->zero_point != NULL || faults->encode != NULL;
    return converts_wrongly && !qx_op_is_layer(e->call->op) ? convert(e) : ref_drive(e);
}

// A step takes no context, so a rescale that is put together from faults finds them here.
static _Thread_local const wrong_run *running;

static int32_t multiply_and_shift(int32_t accumulator, ref_pair pair)
{
    ref_shift_rule *product = running->faults.product_shift;
    ref_shift_rule *last = running->faults.final_shift;
    if (product == NULL && last == NULL) {
        return running->whole_rescale(accumulator, pair);
    }
    return ref_round_twice(accumulator, pair, product != NULL ? product : ref_shift_up,
                           last != NULL ? last : ref_shift_away);
}

static int32_t rescale_with_faults(int32_t accumulator, ref_pair pair)
{
    return running->faults.take_shift != NULL
               ? running->faults.take_shift(accumulator, pair, multiply_and_shift)
               : multiply_and_shift(accumulator, pair);
}

// clang-format off
#define EACH_STEP(DO)                                                                              \
    DO(quotient) DO(round) DO(clamp) DO(decode) DO(round_bound) DO(ratio) DO(legacy_ratio)         \
    DO(quantize_multiplier) DO(rescale) DO(rescale_wide)
#define EACH_FAULT(DO)                                                                             \
    DO(channel) DO(scale) DO(zero_point) DO(encode) DO(outside) DO(source_channel) DO(accumulate)  \
    DO(centred) DO(scale_sum) DO(product_shift) DO(final_shift) DO(take_shift) DO(element)
// clang-format on

static bool replaces_a_shift(const ref_faults *faults)
{
    return faults->product_shift != NULL || faults->final_shift != NULL;
}

bool ref_replace_one_step(const ref_mistake *one, const ref_mistake *other)
{
    bool same = (one->altered != REF_UNSHARED && one->altered == other->altered) ||
                (one->steps.rescale != NULL && replaces_a_shift(&other->faults)) ||
                (other->steps.rescale != NULL && replaces_a_shift(&one->faults));
#define SAME_STEP(step) same |= one->steps.step != NULL && other->steps.step != NULL;
#define SAME_FAULT(fault) same |= one->faults.fault != NULL && other->faults.fault != NULL;
    EACH_STEP(SAME_STEP)
    EACH_FAULT(SAME_FAULT)
    return same;
}

static void take_part(const ref_mistake *part, ref_steps *steps, ref_faults *faults){
#define TAKE_STEP(step) steps->step = part->steps.step != NULL ? part->steps.step : steps->step;
#define TAKE_FAULT(one) faults->one = part->faults.one != NULL ? part->faults.one : faults->one;
    EACH_STEP(TAKE_STEP) EACH_FAULT(TAKE_FAULT)}

qx_status
    ref_compute_with_faults(const ref_combination *made, const qx_call *call, ref_trace *trace)
{
    ref_steps steps = *ref_steps_for(qx_method_of_call(call));
    wrong_run wrong = {.run = {.steps = &steps, .profile = ref_file_beneath(made), .trace = trace},
                       .made = made};
    for (size_t i = 0; i < made->count; i++) {
        take_part(made->parts[i], &steps, &wrong.faults);
    }
    wrong.whole_rescale = steps.rescale;
    if (replaces_a_shift(&wrong.faults) || wrong.faults.take_shift != NULL) {
        steps.rescale = rescale_with_faults;
    }
    running = &wrong;
    const qx_status status = ref_evaluate(call, &wrong.run, drive_with_faults);
    running = NULL;
    return status;
}
