// transpose, as matrices whose columns are adjacent in the input and whose rows are in the output.
// Inner dimensions that stay in place make one large element.
#include "drivers/move.h"
#include "kernels/dispatch.h"
#include "kernels/parallel.h"

typedef struct transpose_plan {
    qx_flip flip;
    qx_walk matrices; // through the input, and the output
    size_t bytes;
} transpose_plan;

// Parts are ranges of columns, over all matrices.
static void run_transpose_part(const void *work, const qx_part *part)
{
    const qx_layer_job *job = work;
    const transpose_plan *plan = job->plan;
    qx_flip flip = plan->flip;
    qx_walk_cursor cursor;
    qx_walk_seek(&plan->matrices, part->begin / flip.columns, &cursor);
    size_t column = part->begin % flip.columns;
    for (size_t at = part->begin; at < part->end; at += flip.columns) {
        flip.columns = qx_fewer(plan->flip.columns - column, part->end - at);
        qx_flip_kernel *kernel = QX_KERNEL(job->context, moves, flip);
        kernel(&flip,
               (const char *)job->inputs[0] + cursor.offsets[0] + column * flip.element_bytes,
               (char *)job->output + cursor.offsets[1] + column * flip.output_row_bytes);
        qx_walk_advance(&plan->matrices, 1, &cursor);
        column = 0;
    }
}

static void run_transpose_layer(const qx_layer_job *job)
{
    const transpose_plan *plan = job->plan;
    qx_run_parts(job->context, qx_count_parts(job->context, plan->bytes, QX_PART_BYTES),
                 qx_walk_positions(&plan->matrices) * plan->flip.columns, 16, run_transpose_part,
                 job);
}

static qx_layer_sizes transpose_sizes(const qx_context *context, const qx_call *call)
{
    (void)context;
    (void)call;
    return (qx_layer_sizes){.plan_bytes = sizeof(transpose_plan)};
}

static qx_layer_runner *prepare_transpose(const qx_context *context, const qx_call *call,
                                          void *memory)
{
    (void)context;
    const qx_shape *shape = &call->inputs[0].shape;
    const size_t width = qx_bytes_of(call->inputs[0].type, 1);
    size_t strides[QX_MAX_RANK];
    for (size_t d = shape->rank, bytes = width; d-- > 0; bytes *= shape->dims[d]) {
        strides[d] = bytes;
    }
    transpose_plan *plan = memory;
    *plan = (transpose_plan){.bytes = width};
    qx_walk *walk = &plan->matrices;
    for (size_t d = shape->rank; d-- > 0;) {
        const int32_t source = call->attrs->perm.values[d];
        qx_walk_wrap(walk, (qx_walk_dim){shape->dims[source], {strides[source], plan->bytes}});
        plan->bytes *= shape->dims[source];
    }
    const size_t element_bytes =
        walk->dims[0].strides[0] == width ? width * qx_walk_take(walk, 0).size : width;
    const qx_walk_dim rows = qx_walk_take(walk, 0);
    size_t adjacent = 0;
    while (adjacent < walk->rank && walk->dims[adjacent].strides[0] != element_bytes) {
        adjacent++;
    }
    const qx_walk_dim columns = qx_walk_take(walk, adjacent);
    plan->flip =
        (qx_flip){element_bytes, rows.size, columns.size, rows.strides[0], columns.strides[1]};
    return run_transpose_layer;
}

QX_DERIVES_NOTHING(transpose)

const qx_layer_kind qx_transpose_kind = {transpose_sizes, prepare_transpose, NULL};

qx_status qx_transpose_prepare(const qx_context *context, qx_layer *layer, const qx_tensor *input,
                               const qx_tensor *output)
{
    return qx_prepare_typed(context, layer, input, 1, output, qx_transpose_layer());
}
