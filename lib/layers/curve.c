// logistic and tanh, as a table of all 256 answers.
#include "../backend.h"
#include "../parallel.h"
#include "exponential.h"
#include "layer.h"

typedef struct curve_plan {
    uint8_t table[256];
    size_t count;
} curve_plan;

// Each takes 27 fraction bits, and gives a code before clamping.
static int32_t logistic_code(int32_t value)
{
    const int32_t inverse = qx_fixed_inverse(qx_fixed_exp(value < 0 ? value : -value, 27));
    const int32_t upper = value == 0 ? 1 << 30 : qx_shift_left_saturating(inverse, 1);
    return qx_shift_right_away(value < 0 ? INT32_MAX - upper : upper, 23) - 128;
}

static int32_t tanh_code(int32_t value)
{
    const int32_t inverse = qx_fixed_inverse(qx_fixed_exp(value < 0 ? value : -value, 26));
    const int32_t code = qx_shift_right_away(qx_shift_left_saturating(inverse - (1 << 29), 2), 24);
    return value == 0 ? 0 : value < 0 ? -code : code;
}

static int32_t curve_code(const qx_call *call, int32_t code)
{
    const qx_params *params = call->params;
    const int32_t distance = code + params->input_offset;
    if (distance <= -params->cutoff) {
        return INT8_MIN;
    }
    if (distance >= params->cutoff) {
        return INT8_MAX;
    }
    const int32_t value = qx_rescale_in(call->profile, distance,
                                        (qx_pair){params->input_multiplier, params->input_shift});
    return qx_clamp_i32(call->op == QX_OP_TANH ? tanh_code(value) : logistic_code(value), INT8_MIN,
                        INT8_MAX);
}

static void run_curve_part(const void *work, const qx_part *part)
{
    const qx_layer_job *job = work;
    const curve_plan *plan = job->plan;
    qx_look_up_kernel *kernel = QX_KERNEL(job->context, look_up);
    kernel(plan->table, (const char *)job->inputs[0] + part->begin, part->end - part->begin,
           (char *)job->output + part->begin);
}

static void run_curve_layer(const qx_layer_job *job)
{
    const curve_plan *plan = job->plan;
    qx_run_parts(job->context, qx_count_parts(job->context, plan->count, QX_NEIGHBOUR_PART_BYTES),
                 plan->count, 64, run_curve_part, job);
}

static qx_layer_sizes curve_sizes(const qx_context *context, const qx_call *call)
{
    (void)context;
    (void)call;
    return (qx_layer_sizes){.plan_bytes = sizeof(curve_plan)};
}

static qx_layer_runner *prepare_curve(const qx_context *context, const qx_call *call, void *memory)
{
    (void)context;
    curve_plan *plan = memory;
    plan->count = qx_elements_of(&call->inputs[0]);
    for (int32_t code = INT8_MIN; code <= INT8_MAX; code++) {
        plan->table[(uint8_t)code] = (uint8_t)curve_code(call, code);
    }
    return run_curve_layer;
}

const qx_layer_kind qx_curve_kind = {qx_check_curve, curve_sizes, prepare_curve};
