// Gives a draft its data, and scales that suit the data.
#include <math.h>

#include "conformance/trial.h"
#include "core/layers.h"
#include "drafts.h"
#include "factors.h"
#include "ref/ref.h"
#include "vectors/case.h"

#define TRACED_ELEMENTS 6

static int64_t clamped(int64_t value, qx_type type)
{
    return value < qx_type_min(type)   ? qx_type_min(type)
           : value > qx_type_max(type) ? qx_type_max(type)
                                       : value;
}

// The element of `from` at the same coordinates, counted round; of another rank, in the same order.
static size_t same_place(const qx_tensor *to, const qx_tensor *from, size_t element)
{
    if (to->shape.rank != from->shape.rank) {
        const size_t count = qx_elements_of(from);
        return count != 0 ? element % count : 0;
    }
    size_t index = 0;
    size_t stride = 1;
    for (size_t d = to->shape.rank; d-- > 0;) {
        index += element % to->shape.dims[d] % from->shape.dims[d] * stride;
        element /= to->shape.dims[d];
        stride *= from->shape.dims[d];
    }
    return index;
}

static const qx_tensor *source_of(const draft *d, size_t input)
{
    const qx_call *source = d->source;
    const bool repeats = qx_input_is(source->op, input, QX_REPEATED);
    const qx_tensor *from = input < source->input_count ? &source->inputs[input]
                            : repeats                   ? &source->inputs[source->input_count - 1]
                                                        : NULL;
    return from != NULL && from->data != NULL && qx_elements_of(from) != 0 ? from : NULL;
}

// Kept codes move with their zero point, so that the sums stay what they were. A fault may be the
// code's own, though, so one that is resampled stays at its type's end.
static void fill_from_source(const draft *d, size_t input, filling how, gen_random *random)
{
    const qx_tensor *to = &d->in[input];
    const qx_tensor *from = source_of(d, input);
    const bool has_codes = qx_type_in(to->type, QX_SMALL_TYPES) && to->quantization.count != 0 &&
                           !qx_input_is(d->call.op, input, QX_INDICES);
    const bool is_operand =
        input == 0 ||
        (input == 1 && qx_op_is(d->call.op, QX_WEIGHTED | QX_BROADCASTS | QX_CONTRACTS));
    const bool moves = has_codes && is_operand && !qx_op_is(d->call.op, QX_ONLY_MOVES);
    const int64_t old_zero = moves ? operand_zero_point(d->source, input) : 0;
    const int64_t new_zero = moves ? operand_zero_point(&d->call, input) : 0;
    const bool in_place = how == FILL_KEPT || how == FILL_HALVED;
    for (size_t i = 0; from != NULL && i < qx_elements_of(to); i++) {
        const size_t place =
            in_place ? same_place(to, from, i) : gen_below(random, qx_elements_of(from));
        int64_t value = qx_load_element(from->type, from->data, place);
        const bool stays = moves && !in_place && from->type == to->type &&
                           (value == qx_type_min(to->type) || value == qx_type_max(to->type));
        if (qx_type_in(to->type, QX_INTEGER_TYPES) && !stays) {
            value = (value - old_zero) / (how == FILL_HALVED && input == 0 ? 2 : 1);
            value = clamped(value + new_zero, to->type);
        }
        qx_store_element(to->type, to->data, i, value);
    }
}

static void fill_codes(const draft *d, size_t input, filling how, gen_random *random)
{
    const qx_tensor *to = &d->in[input];
    const bool symmetric = qx_input_is(d->call.op, input, QX_CONSTANT) && to->type == QX_I8;
    int64_t least = qx_type_min(to->type) + symmetric;
    int64_t most = qx_type_max(to->type);
    if (how == FILL_EXTREME) {
        const int64_t spread = gen_one_in(random, 2) ? 0 : (most - least) / 16;
        const bool high = gen_one_in(random, 2);
        least = high ? most - spread : least;
        most = high ? most : least + spread;
    } else if (how == FILL_TIES) {
        least = clamped(qx_zero_point_of(to, 0) - 4, to->type);
        most = clamped(qx_zero_point_of(to, 0) + 4, to->type);
    }
    for (size_t i = 0; i < qx_elements_of(to); i++) {
        qx_store_element(to->type, to->data, i, gen_between(random, least, most));
    }
}

// Of the size of a sum, so that neither hides the other.
static void fill_bias(const draft *d, filling how, gen_random *random)
{
    const qx_tensor *bias = &d->in[2];
    const int64_t reach =
        how == FILL_TIES
            ? 20
            : (int64_t)ldexp(1,
                             (int)(qx_type_bits(d->in[0].type) + qx_type_bits(d->in[1].type)) - 3);
    for (size_t i = 0; i < qx_elements_of(bias); i++) {
        qx_store_element(bias->type, bias->data, i, gen_between(random, -reach, reach));
    }
}

// Values about the output's range, in its steps.
static void fill_reals(const draft *d, filling how, gen_random *random)
{
    const qx_quantization *codes = &d->out->quantization;
    const double reach = how == FILL_TIES ? 8 : how == FILL_RANDOM ? 128 : 0x1p18;
    for (size_t i = 0; i < qx_elements_of(d->in); i++) {
        const double steps = (2 * gen_fraction(random) - 1) * reach;
        const double value = (how == FILL_TIES ? floor(2 * steps) / 2 : steps) * codes->scales[0];
        ((float *)d->in->data)[i] = fabs(value) < 0x1p127 ? (float)value : 0;
    }
}

static float *new_scales(const draft *d, qx_tensor *tensor)
{
    float *scales = arena_take(d->memory, tensor->quantization.count, sizeof *scales);
    tensor->quantization.scales = scales;
    return scales;
}

// Of real values from about -4 to 4, which every activation cuts somewhere.
static void draw_scales(const draft *d, qx_tensor *tensor, filling how, gen_random *random)
{
    float *scales = new_scales(d, tensor);
    const int exponent = 3 - (int)qx_type_bits(tensor->type);
    for (size_t c = 0; c < tensor->quantization.count; c++) {
        const int low = exponent - (tensor->quantization.count > 1);
        scales[c] = how == FILL_TIES ? gen_power_of_two(random, low, exponent)
                                     : gen_f32(random, low, exponent);
    }
}

static void match_bias_scales(const draft *d)
{
    const qx_quantization *filter = &d->in[1].quantization;
    const qx_quantization *input = &d->in->quantization;
    if (qx_bias_of(&d->call) == NULL || filter->scales == NULL || input->scales == NULL) {
        return;
    }
    d->in[2].quantization =
        (qx_quantization){.count = filter->count, .per_channel = filter->per_channel};
    float *scales = new_scales(d, &d->in[2]);
    for (size_t c = 0; c < filter->count; c++) {
        scales[c] = input->scales[0] * filter->scales[c];
    }
}

// The largest of a few results, in steps of the output and before the clamp; NAN if unknown.
static double largest_result(const qx_call *call, arena *memory)
{
    qx_call traced = *call;
    qx_tensor *outputs = arena_copy(memory, call->outputs, call->output_count, sizeof *outputs);
    for (size_t i = 0; i < call->output_count; i++) {
        outputs[i].data = arena_take(memory, qx_tensor_bytes(&outputs[i]), 1);
    }
    traced.outputs = outputs;
    const size_t count = qx_elements_of(outputs);
    double largest = NAN;
    for (size_t k = 0; k < TRACED_ELEMENTS && k < count; k++) {
        ref_trace trace = {.element = count <= TRACED_ELEMENTS ? k : k * 7919 % count};
        (void)ref_compute(&traced, &(ref_run){.trace = &trace, .traced_only = true});
        for (size_t i = 0; i < trace.count; i++) {
            largest = strcmp(trace.steps[i].name, "rescaled") == 0
                          ? fmax(largest, fabs(trace.steps[i].value))
                          : largest;
        }
    }
    return largest;
}

// Brings the results to the size that the filling wants, by a power of two.
static void fit_scales(const draft *d, filling how, gen_random *random)
{
    const bool weighted = qx_op_is_weighted(d->call.op);
    const double range =
        fmin((double)(qx_type_max(d->out->type) - qx_type_min(d->out->type)), 65535);
    const double wanted = how == FILL_CLAMPED ? 2 * range : how == FILL_TIES ? 8 : range / 4;
    for (size_t i = 0;
         i < (qx_op_is(d->call.op, QX_WEIGHTED | QX_BROADCASTS | QX_CONTRACTS) ? 2U : 1U); i++) {
        draw_scales(d, &d->in[i], how, random);
    }
    draw_scales(d, d->out, how, random);
    qx_tensor *fitted = weighted ? &d->in[1] : d->out;
    for (int round = 0; round < 3; round++) {
        if (weighted) {
            match_bias_scales(d);
        }
        const double largest = largest_result(&d->call, d->memory);
        const int exponent = isnan(largest) ? 0 : ilogb(wanted / fmax(largest, 0.25));
        if (exponent == 0 || (!weighted && round != 0)) {
            return;
        }
        const float *old = fitted->quantization.scales;
        float *scales = new_scales(d, fitted);
        for (size_t c = 0; c < fitted->quantization.count; c++) {
            scales[c] = ldexpf(old[c], weighted ? exponent : -exponent);
        }
    }
}

static bool chooses_own_scales(const draft *d)
{
    const qx_op op = d->call.op;
    const bool rescales = qx_op_is(op, QX_WEIGHTED | QX_BROADCASTS | QX_CONTRACTS | QX_REDUCES) ||
                          qx_operation_of(op)->is_conversion;
    return rescales && !qx_op_is(op, QX_ONLY_MOVES) && d->in->quantization.scales != NULL &&
           d->out->quantization.scales != NULL && qx_type_in(d->out->type, QX_INTEGER_TYPES);
}

qx_call draft_filled(const draft *described, filling how, gen_random *random)
{
    const draft d = draft_copy(described);
    const qx_op op = d.call.op;
    const bool weighted = qx_op_is_weighted(op);
    const bool invents = how != FILL_RESAMPLED && how < FILL_FRESH_COUNT;
    for (size_t i = 0; i < d.call.input_count; i++) {
        qx_tensor *input = &d.in[i];
        if (input->type == QX_ABSENT || !qx_op_reads_data(op, i)) {
            continue;
        }
        input->data = arena_take(d.memory, qx_tensor_bytes(input), 1);
        if (invents && qx_type_in(input->type, QX_SMALL_TYPES)) {
            fill_codes(&d, i, how, random);
        } else if (invents && weighted && i == 2 && qx_type_in(input->type, QX_WIDE_TYPES)) {
            fill_bias(&d, how, random);
        } else if (invents && i == 0 && input->type == QX_F32 && !weighted &&
                   d.out->quantization.scales != NULL) {
            fill_reals(&d, how, random);
        } else {
            fill_from_source(&d, i, how, random);
        }
    }
    if (invents && chooses_own_scales(&d)) {
        fit_scales(&d, how, random);
    }
    if (weighted) {
        match_bias_scales(&d);
    }
    return d.call;
}
