// Moves blocks of pixels into the channels or the batch, and back. Each way back is the same copy,
// with source and destination exchanged.
#include "move.h"

qx_layer_runner *qx_prepare_depth_blocks(const qx_context *context, const qx_call *call, void *plan)
{
    (void)context;
    const bool to_depth = call->op == QX_OP_SPACE_TO_DEPTH;
    const qx_tensor *deep = to_depth ? call->outputs : call->inputs;
    const size_t block = (size_t)call->attrs->block_size;
    const size_t columns = deep->shape.dims[2];
    const size_t pixel = qx_bytes_of(deep->type, deep->shape.dims[3]);
    const size_t run = pixel / block; // one row of a block
    qx_copy_begin(plan, run);
    qx_copy_wrap(plan, columns, to_depth ? run : pixel, to_depth ? pixel : run);
    qx_copy_wrap(plan, block, to_depth ? columns * run : run, to_depth ? run : columns * run);
    qx_copy_wrap(plan, deep->shape.dims[0] * deep->shape.dims[1], columns * pixel, columns * pixel);
    return qx_run_planned_copy;
}

static size_t block_side(const qx_layer_job *job, size_t side)
{
    return (size_t)qx_index_at(job, 1, side);
}

// Whether the blocks cover the images and their margins exactly, with an image for each place in
// a block.
static bool blocks_cover(const qx_layer_job *job, const qx_shape *whole, const qx_shape *batched)
{
    size_t images = batched->dims[0];
    for (size_t side = 0; side + 2 < whole->rank; side++) {
        const int64_t block = qx_index_at(job, 1, side);
        const int64_t before = qx_index_at(job, 2, 2 * side);
        const int64_t after = qx_index_at(job, 2, 2 * side + 1);
        if (block < 1 || before < 0 || after < 0 || images % (size_t)block != 0) {
            return false;
        }
        const size_t span = qx_add_sizes(whole->dims[side + 1], (size_t)(before + after));
        if (span == SIZE_MAX || span != qx_multiply_sizes(batched->dims[side + 1], (size_t)block)) {
            return false;
        }
        images /= (size_t)block;
    }
    return images == whole->dims[0];
}

// One copy for each place in a block.
static void copy_batch_blocks(const qx_layer_job *job, bool to_batch)
{
    const qx_move *move = job->plan;
    const qx_shape *whole = to_batch ? &move->input : &move->output;
    const qx_shape *batched = to_batch ? &move->output : &move->input;
    if (!qx_indices_fit(job, blocks_cover(job, whole, batched))) {
        return;
    }
    if (to_batch) {
        qx_fill_output(job, &move->filler, 1);
    }
    const size_t images = whole->dims[0];
    for (size_t first = 0; first < batched->dims[0]; first += images) {
        qx_copy copy;
        qx_copy_begin(&copy, move->element_bytes * whole->dims[whole->rank - 1]);
        size_t place = first / images;
        for (size_t side = whole->rank - 2; side-- > 0;) {
            const size_t block = block_side(job, side);
            const size_t before = (size_t)qx_index_at(job, 2, 2 * side);
            const size_t length = whole->dims[side + 1];
            const size_t skipped = (before + (block - 1 - place % block)) / block;
            const size_t start = skipped * block + place % block - before;
            const qx_track tracks[] = {{length, start, block},
                                       qx_track_from(batched->dims[side + 1], skipped)};
            qx_copy_along(&copy, start < length ? (length - start - 1) / block + 1 : 0,
                          tracks[!to_batch], tracks[to_batch]);
            place /= block;
        }
        const qx_track tracks[] = {qx_track_from(images, 0),
                                   qx_track_from(batched->dims[0], first)};
        qx_copy_along(&copy, images, tracks[!to_batch], tracks[to_batch]);
        qx_copy_run(job->context, &copy, job->inputs[0], job->output);
    }
}

static void run_space_to_batch(const qx_layer_job *job)
{
    copy_batch_blocks(job, true);
}

static void run_batch_to_space(const qx_layer_job *job)
{
    copy_batch_blocks(job, false);
}

qx_layer_runner *qx_prepare_batch_blocks(const qx_context *context, const qx_call *call, void *plan)
{
    (void)context;
    qx_plan_move(call, plan);
    return call->op == QX_OP_SPACE_TO_BATCH_ND ? run_space_to_batch : run_batch_to_space;
}
