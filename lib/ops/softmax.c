// softmax, from a table of the 256 exponentials that a row can need.
#include "drivers/derive.h"
#include "drivers/exponential.h"
#include "drivers/typed_layer.h"
#include "kernels/dispatch.h"
#include "kernels/parallel.h"

// From this length on, a row's answers come from a table of their own.
#define SOFTMAX_LONG_ROW 384

typedef struct softmax_plan {
    int32_t exponentials[256]; // by the distance below the row's largest code
    size_t rows;
    size_t length;
} softmax_plan;

// 1 / sum is multiplier / 2^(23 + shift)
typedef struct softmax_divisor {
    int32_t multiplier;
    int32_t shift;
} softmax_divisor;

// The largest code alone brings 2^19 to the sum.
static softmax_divisor softmax_divisor_of(uint64_t sum)
{
    int32_t bits = 20;
    while (sum >> bits != 0) {
        bits++;
    }
    const uint64_t normal = bits <= 32 ? sum << (32 - bits) : sum >> (bits - 32);
    const int32_t inverse = qx_fixed_inverse((int32_t)(normal & INT32_MAX));
    return (softmax_divisor){qx_shift_left_saturating(inverse, 1), bits + 3};
}

// Nothing is negative here, so both roundings are up, and can share one shift.
static inline int8_t softmax_share(softmax_divisor divisor, int32_t exponential)
{
    if (divisor.shift > 31) {
        return INT8_MIN;
    }
    const int64_t halves = (INT64_C(1) << 30) + (INT64_C(1) << (30 + divisor.shift));
    const int64_t share =
        ((int64_t)divisor.multiplier * exponential + halves) >> (31 + divisor.shift);
    return (int8_t)((share < 255 ? share : 255) - 128);
}

static void softmax_row(const qx_layer_job *job, uint8_t *table, const int8_t *input,
                        int8_t *output)
{
    const softmax_plan *plan = job->plan;
    const size_t length = plan->length;
    int32_t largest = INT8_MIN;
    for (size_t i = 0; i < length; i++) {
        largest = input[i] > largest ? input[i] : largest;
    }
    uint64_t sum = 0;
    for (size_t i = 0; i < length; i++) {
        sum += ((uint32_t)plan->exponentials[largest - input[i]] + (1 << 11)) >> 12;
    }
    const softmax_divisor divisor = softmax_divisor_of(sum);
    if (table == NULL) {
        for (size_t i = 0; i < length; i++) {
            output[i] = softmax_share(divisor, plan->exponentials[largest - input[i]]);
        }
        return;
    }
    for (int32_t code = INT8_MIN; code <= largest; code++) {
        table[(uint8_t)code] = (uint8_t)softmax_share(divisor, plan->exponentials[largest - code]);
    }
    QX_KERNEL(job->context, elementwise, look_up)(table, input, length, output);
}

static void run_softmax_part(const void *work, const qx_part *part)
{
    const qx_layer_job *job = work;
    const softmax_plan *plan = job->plan;
    uint8_t *table =
        plan->length >= SOFTMAX_LONG_ROW ? (uint8_t *)job->scratch + 256 * part->index : NULL;
    for (size_t row = part->begin; row < part->end; row++) {
        softmax_row(job, table, (const int8_t *)job->inputs[0] + row * plan->length,
                    (int8_t *)job->output + row * plan->length);
    }
}

static void run_softmax_layer(const qx_layer_job *job)
{
    const softmax_plan *plan = job->plan;
    const size_t parts = qx_count_parts(job->context, plan->rows * plan->length, QX_PART_BYTES / 8);
    qx_run_parts(job->context, parts, plan->rows, 1, run_softmax_part, job);
}

static size_t softmax_length(const qx_call *call)
{
    return call->inputs[0].shape.dims[call->inputs[0].shape.rank - 1];
}

static qx_layer_sizes softmax_sizes(const qx_context *context, const qx_call *call)
{
    const size_t table_bytes = softmax_length(call) >= SOFTMAX_LONG_ROW ? 256 : 0;
    return (qx_layer_sizes){sizeof(softmax_plan), qx_multiply_sizes(context->threads, table_bytes)};
}

static qx_layer_runner *prepare_softmax(const qx_context *context, const qx_call *call,
                                        void *memory)
{
    (void)context;
    const qx_params *params = call->params;
    const qx_pair pair = {params->input_multiplier, params->input_shift};
    const qx_rescaling rescaling = qx_rescaling_of(call);
    softmax_plan *plan = memory;
    plan->length = softmax_length(call);
    plan->rows = qx_elements_of(&call->inputs[0]) / plan->length;
    for (int32_t distance = 0; distance < 256; distance++) {
        plan->exponentials[distance] =
            distance <= params->cutoff ? qx_fixed_exp(qx_rescale_in(rescaling, -distance, pair), 26)
                                       : 0;
    }
    return run_softmax_layer;
}

qx_status qx_derive_softmax(const qx_derivation *derivation)
{
    const qx_call *call = derivation->call;
    QX_TRY(qx_check_unit_output(derivation, -128));
    const double cap = derivation->method->rescaling == QX_ROUND_ONCE ? INT32_MAX / 2 : INT32_MAX;
    const double real = (double)qx_scale_of(&call->inputs[0], 0) * call->attrs->beta * 0x1p26;
    if (!(real > 1)) {
        return qx_refuse_scale(call, "input",
                               "has a scale whose product with beta isn't above 2^-26");
    }
    qx_derive_cutoff(derivation, real < cap ? real : cap, QX_SOFTMAX_REACH);
    return QX_OK;
}

static bool softmax_takes_params(const qx_call *call)
{
    return qx_takes_cutoff(call, QX_SOFTMAX_REACH);
}

const qx_layer_kind qx_softmax_kind = {softmax_sizes, prepare_softmax, softmax_takes_params};

qx_status qx_softmax_prepare(const qx_context *context, qx_layer *layer, const qx_tensor *input,
                             const qx_tensor *output)
{
    return qx_prepare_typed(context, layer, input, 1, output, qx_softmax_layer());
}
