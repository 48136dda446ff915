// Copies each input's piece of each row.
#include "join.h"
#include "kernels/dispatch.h"
#include "kernels/parallel.h"

typedef struct joining_plan {
    size_t rows; // the positions in front of the axis
    size_t row_bytes;
    size_t inputs;
    size_t piece_bytes[]; // each input's share of a row
} joining_plan;

static void run_joining_part(const void *work, const qx_part *part)
{
    const qx_layer_job *job = work;
    const joining_plan *plan = job->plan;
    char *output = (char *)job->output + part->begin * plan->row_bytes;
    for (size_t row = part->begin; row < part->end; row++) {
        for (size_t i = 0; i < plan->inputs; i++) {
            const size_t bytes = plan->piece_bytes[i];
            if (bytes != 0) {
                memcpy(output, (const char *)job->inputs[i] + row * bytes, bytes);
                output += bytes;
            }
        }
    }
}

static void run_joining_layer(const qx_layer_job *job)
{
    const joining_plan *plan = job->plan;
    const size_t parts =
        qx_count_parts(job->context, plan->rows * plan->row_bytes, 4 * QX_PART_BYTES);
    qx_run_parts(job->context, parts, plan->rows, 1, run_joining_part, job);
}

qx_layer_sizes qx_joining_sizes(const qx_context *context, const qx_call *call)
{
    (void)context;
    return (qx_layer_sizes){.plan_bytes =
                                sizeof(joining_plan) + call->input_count * sizeof(size_t)};
}

qx_layer_runner *qx_prepare_joining(const qx_call *call, void *memory, size_t axis)
{
    joining_plan *plan = memory;
    *plan = (joining_plan){.rows = 1, .inputs = call->input_count};
    for (size_t d = 0; d < axis; d++) {
        plan->rows *= call->outputs[0].shape.dims[d];
    }
    for (size_t i = 0; i < plan->inputs; i++) {
        const qx_tensor *input = &call->inputs[i];
        plan->piece_bytes[i] = qx_bytes_of(input->type, qx_elements_of(input) / plan->rows);
        plan->row_bytes += plan->piece_bytes[i];
    }
    return run_joining_layer;
}
