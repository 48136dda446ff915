// Picks the back end's path for a matrix product, or the scalar kernel.
#include "kernels/dispatch.h"
#include "weighted.h"

static inline qx_layer_sizes qx_scalar_own_matrix_sizes(const qx_context *context,
                                                        const qx_matrix *matrix)
{
    (void)context, (void)matrix;
    return (qx_layer_sizes){0};
}

static qx_layer_runner *qx_scalar_own_matrix_prepare(const qx_matrix *matrix, void *plan)
{
    *(qx_matrix *)plan = *matrix;
    return qx_scalar_run_matrix;
}

// Where no back end has tiles this folds to NULL, and the packed path isn't linked.
static inline const qx_matrix_tile *qx_scalar_choose_matrix_tile(const qx_matrix *matrix)
{
    (void)matrix;
    return NULL;
}

// Sets *sizes in either case, with a plan of 0 bytes for the scalar kernel.
static const qx_matrix_tile *tile_for(const qx_context *context, const qx_matrix *matrix,
                                      qx_layer_sizes *sizes)
{
    *sizes = (qx_layer_sizes){0};
    if (!qx_matrix_is_plain(matrix)) {
        return NULL;
    }
    const qx_matrix_tile *tile = QX_KERNEL(context, matrix, choose_matrix_tile)(matrix);
    if (tile != NULL) {
        *sizes = qx_packed_matrix_sizes(context, matrix, tile);
        if (sizes->plan_bytes != 0) {
            return tile;
        }
    }
    *sizes = QX_KERNEL(context, matrix, own_matrix_sizes)(context, matrix);
    return NULL;
}

qx_layer_sizes qx_matrix_sizes(const qx_context *context, const qx_call *call)
{
    const qx_weighted layer = qx_weighted_of(call);
    const qx_matrix matrix = qx_outline_matrix(&layer);
    qx_layer_sizes sizes;
    (void)tile_for(context, &matrix, &sizes);
    // The filter's offset isn't known yet, so any layer may still need the scalar kernel's plan.
    sizes.plan_bytes = sizes.plan_bytes > sizeof matrix ? sizes.plan_bytes : sizeof matrix;
    return sizes;
}

qx_layer_runner *qx_prepare_matrix(const qx_context *context, const qx_call *call, void *plan)
{
    const qx_weighted layer = qx_weighted_of(call);
    qx_matrix matrix = qx_outline_matrix(&layer);
    matrix.filter_offset = call->params->filter_offset;
    qx_layer_sizes sizes;
    const qx_matrix_tile *tile = tile_for(context, &matrix, &sizes);
    qx_attach_matrix_data(&layer, &matrix);
    if (tile != NULL) {
        return qx_prepare_packed_matrix(&matrix, tile, plan);
    }
    return sizes.plan_bytes != 0 ? QX_KERNEL(context, matrix, own_matrix_prepare)(&matrix, plan)
                                 : qx_scalar_own_matrix_prepare(&matrix, plan);
}
