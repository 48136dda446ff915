// Cases with the description of a given call, and data that seeks its edges.
#include "vectors/generate.h"

#include <math.h>

#include "fixed_edges.h"
#include "float_edges.h"
#include "layer_data.h"
#include "ref/ref.h"

// After the styles comes the variant that keeps the given constants.
#define OWN_CONSTANTS GEN_STYLE_COUNT

static const struct {
    const char *name;
    const char *why;
} variants[] = {
    [GEN_SPREAD] = {"spread", "random data that spreads the outputs over their range"},
    [GEN_TIES] = {"ties", "data on and beside rounding ties"},
    [GEN_EXTREMES] = {"extremes", "data at the ends of its types"},
    [GEN_PAIR_SUMS] = {"pair-sums", "runs of the ends of the types, for the largest sums"},
    [OWN_CONSTANTS] = {"own-weights", "new inputs for the given weights and bias"},
};

static void copy_description(gen_builder *b, const qx_call *model)
{
    b->attrs = *model->attrs;
    for (size_t i = 0; i < model->input_count; i++) {
        gen_input(b, model->inputs[i]);
    }
    for (size_t i = 0; i < model->output_count; i++) {
        gen_output(b, model->outputs[i]);
    }
}

static void keep_constants(gen_builder *b, const qx_call *model, size_t first)
{
    for (size_t i = first; i < model->input_count; i++) {
        b->inputs[i].data =
            model->inputs[i].data != NULL ? model->inputs[i].data : b->inputs[i].data;
    }
}

static void fill_quantize(gen_builder *b, gen_style style)
{
    const qx_tensor *codes = b->outputs;
    const ref_range range = ref_range_of(codes->type, b->attrs.narrow);
    for (size_t i = qx_elements_of(codes); i-- > 0;) {
        const size_t c = gen_channel_of(codes, i);
        const gen_grid grid = gen_grid_of(b->call.profile, (float)gen_scale(codes, c),
                                          qx_zero_point_of(codes, c), range);
        const int64_t end = gen_one_in(&b->random, 2) ? grid.steps.min : grid.steps.max;
        gen_put_f32(b->inputs, i,
                    style == GEN_SPREAD ? gen_inside(&b->random, &grid)
                    : style == GEN_TIES ? gen_near_tie(&b->random, &grid)
                                        : gen_tie_after(&grid, end + gen_int(&b->random, -2, 1)));
    }
}

static void fill_requantize(gen_builder *b, gen_style style)
{
    const qx_tensor *input = b->inputs;
    const double real = gen_scale(input, 0) / gen_scale(b->outputs, 0);
    const ref_range outputs = ref_range_of(b->outputs->type, false);
    const int64_t zero_point = qx_zero_point_of(input, 0);
    const ref_range codes =
        gen_codes_near(input, zero_point, (double)(outputs.max - outputs.min) / 2 / real);
    gen_fill_in_style(b, input, codes, style);
    const ref_range distances = {codes.min - zero_point, codes.max - zero_point};
    for (size_t i = qx_elements_of(input); style == GEN_TIES && i-- > 0;) {
        gen_put(input, i, zero_point + gen_near_tie_accumulator(&b->random, real, distances));
    }
}

// Multipliers and shifts are the call's parameters, so given ones stay.
static void fill_rescale(gen_builder *b, const qx_call *model, gen_style style)
{
    for (size_t i = qx_elements_of(b->inputs); i-- > 0;) {
        gen_put(&b->inputs[1], i, gen_between(&b->random, 1 << 30, INT32_MAX));
        gen_put(&b->inputs[2], i, gen_int(&b->random, -31, 7));
    }
    keep_constants(b, model, 1);
    for (size_t i = qx_elements_of(b->inputs); i-- > 0;) {
        const ref_pair pair = {(int32_t)gen_limited(gen_code(&b->inputs[1], i), 1, INT32_MAX),
                               (int32_t)gen_limited(gen_code(&b->inputs[2], i), -31, 30)};
        const ref_range safe = gen_safe_accumulators(b->inputs->type, pair.shift);
        const int64_t end = gen_one_in(&b->random, 2) ? safe.min : safe.max;
        gen_put(b->inputs, i,
                style == GEN_SPREAD ? gen_any_size(&b->random, safe.min, safe.max)
                : style == GEN_TIES ? gen_near_tie_accumulator(&b->random, gen_real_of(pair), safe)
                                    : end);
    }
}

// Floats whose scale the operation chooses. On ties, every channel is likely to hold the largest.
static void fill_unscaled(gen_builder *b, gen_style style)
{
    const double top =
        (double)qx_type_max(b->call.op == QX_OP_CHOOSE_SCALE ? QX_I8 : b->outputs->type);
    const int exponent = style == GEN_EXTREMES ? 60 : 4;
    const double unit = gen_f32(&b->random, -exponent - 8, exponent - 8);
    for (size_t i = qx_elements_of(b->inputs); i-- > 0;) {
        const double steps = gen_fraction(&b->random) * top;
        const double tie = gen_one_in(&b->random, 3) ? top : floor(steps) + 0.5;
        const int sign = b->call.op == QX_OP_CHOOSE_SCALE ? 2 * (int)i - 1 : gen_sign(&b->random);
        gen_put_f32(b->inputs, i, sign * unit * (style == GEN_TIES ? tie : steps));
    }
}

static void fill_multipliers(gen_builder *b, gen_style style)
{
    for (size_t i = qx_elements_of(b->inputs); i-- > 0;) {
        const int exponent =
            style == GEN_EXTREMES ? gen_int(&b->random, -34, 29) : gen_int(&b->random, -20, 2);
        const double whole =
            style == GEN_EXTREMES ? INT32_MAX : (double)gen_between(&b->random, 1 << 30, INT32_MAX);
        const double part = style == GEN_TIES ? 0.5 : gen_fraction(&b->random);
        ((double *)b->inputs->data)[i] = ldexp(whole + part, exponent - 31);
    }
}

static void fill_dequantize(gen_builder *b, gen_style style)
{
    const qx_tensor *input = b->inputs;
    if (qx_type_in(input->type, QX_INTEGER_TYPES)) {
        gen_fill_in_style(b, input, ref_range_of(input->type, false), style);
        return;
    }
    const int infinity = input->type == QX_F16 ? 0x7c00 : 0x7f80;
    for (size_t i = qx_elements_of(input); i-- > 0;) {
        const int64_t sign = gen_one_in(&b->random, 2) ? 0x8000 : 0;
        const int64_t size =
            (style == GEN_SPREAD ? gen_between : gen_any_size)(&b->random, 0, infinity - 1);
        qx_store_element(input->type, input->data, i, sign | size);
    }
}

static void fill(gen_builder *b, const qx_call *model, gen_style style)
{
    const qx_op op = model->op;
    if (style == OWN_CONSTANTS) {
        gen_fill_layer(b, GEN_SPREAD);
        keep_constants(b, model, 1);
        gen_fill_for_weights(b);
    } else if (qx_op_is_layer(op)) {
        gen_fill_layer(b, style);
    } else if (op == QX_OP_QUANTIZE) {
        fill_quantize(b, style);
    } else if (op == QX_OP_DEQUANTIZE) {
        fill_dequantize(b, style);
    } else if (op == QX_OP_REQUANTIZE) {
        fill_requantize(b, style);
    } else if (op == QX_OP_RESCALE) {
        fill_rescale(b, model, style);
    } else if (op == QX_OP_QUANTIZE_MULTIPLIER) {
        fill_multipliers(b, style);
    } else if (op == QX_OP_QUANTIZE_SYMMETRIC || op == QX_OP_CHOOSE_SCALE) {
        fill_unscaled(b, style);
    }
}

qx_status gen_like_check(const qx_call *model, qx_reason *reason)
{
    qx_call bare = *model;
    bare.reason = reason;
    QX_TRY(qx_check_description(&bare));
    gen_builder b;
    gen_begin(&b, model->op, model->profile, (gen_random){0}, 0);
    copy_description(&b, model);
    attach_params(&b.call, &b.memory);
    b.call.reason = reason;
    if (model->op == QX_OP_RESCALE) {
        keep_constants(&b, model, 1);
    }
    const qx_status status = b.call.params != NULL ? QX_OK : ref_compute(&b.call, &(ref_run){0});
    arena_clear(&b.memory);
    return status;
}

static size_t variant_count(const qx_call *model)
{
    if (!qx_op_reads_data(model->op, 0)) {
        return 1;
    }
    if (!qx_op_is_layer(model->op)) {
        return GEN_PAIR_SUMS;
    }
    return GEN_STYLE_COUNT + (qx_op_is_weighted(model->op) && model->inputs[1].data != NULL);
}

static bool give_variants(const qx_call *model, const char *id, const gen_request *request,
                          bool keeps_constants, case_sink sink, void *user)
{
    static const size_t rounds[] = {[GEN_SMOKE] = 1, [GEN_STANDARD] = 4, [GEN_FULL] = 40};
    const size_t styles = variant_count(model);
    const size_t count = styles == 1 ? 1 : styles * rounds[request->suite];
    bool wanted = true;
    for (size_t i = 0; wanted && i < count; i++) {
        // These two reach their aim by choosing the weights.
        if (keeps_constants && styles > OWN_CONSTANTS &&
            (i % styles == GEN_SPREAD || i % styles == GEN_TIES)) {
            continue;
        }
        gen_builder b;
        gen_begin(&b, model->op, model->profile, (gen_random){0}, i / styles);
        const char *own_id =
            arena_print(&b.memory, "%s/%s/%zu", id, variants[i % styles].name, b.number + 1);
        b.random = gen_stream(request->seed, own_id);
        b.why = styles == 1 ? "the given call, which reads no data" : variants[i % styles].why;
        copy_description(&b, model);
        fill(&b, model, (gen_style)(i % styles));
        if (keeps_constants) {
            keep_constants(&b, model, 0);
        }
        const vector_case next = gen_finish(&b, own_id);
        wanted = sink(user, &next);
        arena_clear(&b.memory);
    }
    return wanted;
}

bool gen_like(const qx_call *model, const char *id, const gen_request *request, case_sink sink,
              void *user)
{
    return give_variants(model, id, request, false, sink, user);
}

bool gen_for_constants(const qx_call *model, const char *id, const gen_request *request,
                       case_sink sink, void *user)
{
    return give_variants(model, id, request, true, sink, user);
}

void gen_any_values(const qx_tensor *tensor, uint64_t seed, const char *name)
{
    gen_random random = gen_stream(seed, name);
    for (size_t i = qx_elements_of(tensor); i-- > 0;) {
        if (tensor->type == QX_F32) {
            gen_put_f32(tensor, i, gen_fraction(&random) * 8 - 4);
        } else if (qx_type_in(tensor->type, QX_INTEGER_TYPES)) {
            qx_store_element(tensor->type, tensor->data, i, (int64_t)gen_bits(&random));
        }
    }
}
