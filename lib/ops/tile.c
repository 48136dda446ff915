// tile: puts the input in the output's corner, and repeats it along one dimension after another.
#include "drivers/move.h"

static void run_tile(const qx_layer_job *job)
{
    const qx_move *move = job->plan;
    size_t multiples[QX_MAX_RANK] = {0};
    for (size_t d = 0; d < move->input.rank; d++) {
        multiples[d] = move->output.dims[d] / move->input.dims[d];
    }
    if (!qx_indices_are(job, multiples, move->input.rank)) {
        return;
    }
    qx_place_input(job);
    for (size_t d = move->input.rank; d-- > 0;) {
        const qx_track whole = qx_track_from(move->input.dims[d], 0);
        qx_copy copy;
        qx_begin_spreading(move, d, &copy);
        qx_copy_along(&copy, whole.length, whole, whole);
        qx_copy_along(&copy, multiples[d] - 1, (qx_track){multiples[d], 0, 0},
                      qx_track_from(multiples[d], 1));
        qx_finish_spreading(job, d, &copy);
    }
}

static qx_layer_runner *prepare_tile(const qx_context *context, const qx_call *call, void *plan)
{
    (void)context;
    qx_plan_move(call, plan);
    return run_tile;
}

QX_DERIVES_NOTHING(tile)

const qx_layer_kind qx_tile_kind = {qx_move_sizes, prepare_tile, NULL};

qx_status qx_tile_prepare(const qx_context *context, qx_layer *layer, const qx_tensor *input,
                          const qx_tensor *multiples, const qx_tensor *output)
{
    return qx_prepare_typed_each(context, layer, input, multiples, NULL, output, qx_tile_layer());
}
