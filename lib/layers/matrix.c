// Describes a layer as a matrix product, and picks the back end's path for it or the scalar kernel.
#include "backend.h"
#include "matrix_tile.h"

qx_matrix qx_outline_matrix(const qx_call *call)
{
    const qx_weighted_shape shape = qx_weighted_shape_of(call);
    return (qx_matrix){
        .shape = shape,
        .pixels = qx_elements_of(&call->outputs[0]) / shape.channels,
        .depth = qx_elements_of(&call->inputs[1]) / shape.channels,
        .input_type = call->inputs[0].type,
        .filter_type = call->inputs[1].type,
        .output_type = call->outputs[0].type,
        .rule = qx_finish_rule_of(call),
    };
}

void qx_attach_matrix_data(const qx_call *call, qx_matrix *matrix)
{
    matrix->filter = call->inputs[1].data;
    matrix->bias = qx_bias_of(call) != NULL ? qx_bias_of(call)->data : NULL;
    matrix->input_offset = call->params->input_offset;
    matrix->filter_offset = call->params->filter_offset;
    matrix->finisher = qx_finisher_of(call);
}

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
    const qx_matrix_tile *tile = QX_KERNEL(context, choose_matrix_tile)(matrix);
    if (tile != NULL) {
        *sizes = qx_packed_matrix_sizes(context, matrix, tile);
        if (sizes->plan_bytes != 0) {
            return tile;
        }
    }
    *sizes = QX_KERNEL(context, own_matrix_sizes)(context, matrix);
    return NULL;
}

qx_layer_sizes qx_matrix_sizes(const qx_context *context, const qx_call *call)
{
    const qx_matrix matrix = qx_outline_matrix(call);
    qx_layer_sizes sizes;
    (void)tile_for(context, &matrix, &sizes);
    return sizes.plan_bytes != 0 ? sizes : (qx_layer_sizes){.plan_bytes = sizeof matrix};
}

qx_layer_runner *qx_prepare_matrix(const qx_context *context, const qx_call *call, void *plan)
{
    qx_matrix matrix = qx_outline_matrix(call);
    qx_layer_sizes sizes;
    const qx_matrix_tile *tile = tile_for(context, &matrix, &sizes);
    qx_attach_matrix_data(call, &matrix);
    if (tile != NULL) {
        return qx_prepare_packed_matrix(&matrix, tile, plan);
    }
    return sizes.plan_bytes != 0 ? QX_KERNEL(context, own_matrix_prepare)(&matrix, plan)
                                 : qx_scalar_own_matrix_prepare(&matrix, plan);
}

const qx_layer_kind qx_conv2d_kind = {qx_check_weighted, qx_matrix_sizes, qx_prepare_matrix};
