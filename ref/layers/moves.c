// pad, transpose, reshape and concatenation, which move codes and compute nothing.
#include "layers.h"

static qx_status check_like_output(const evaluation *e, const qx_tensor *input)
{
    const qx_tensor *output = &e->out[0];
    const size_t count = output->quantization.count;
    if (input->quantization.count != count ||
        (count != 0 && ref_scale_of(input, 0) != ref_scale_of(output, 0))) {
        return ref_refuse(e, QX_ERROR_SCALE, "input", "must have the output's scale");
    }
    if (count != 0 && qx_zero_point_of(input, 0) != qx_zero_point_of(output, 0)) {
        return ref_refuse(e, QX_ERROR_ZERO_POINT, "input", "must have the output's zero point");
    }
    return QX_OK;
}

qx_status ref_move_params(const evaluation *e, qx_params *params, int32_t *lists)
{
    (void)lists;
    QX_TRY(ref_begin_params(e, e->call->input_count, params));
    const bool must_match = e->call->op == QX_OP_CONCATENATION && e->out[0].type == QX_I8;
    for (size_t i = 0; must_match && i < e->call->input_count; i++) {
        QX_TRY(check_like_output(e, &e->in[i]));
    }
    return QX_OK;
}

// Copies a whole input into the output, `corner` positions from its origin.
static void place(const qx_tensor *input, const qx_tensor *output, const size_t *corner)
{
    const size_t count = qx_elements_of(input);
    for (size_t i = 0; i < count; i++) {
        size_t at[QX_MAX_RANK] = {0};
        ref_coordinates(&input->shape, i, at);
        const size_t element =
            ref_element_at(&output->shape, at) + ref_element_at(&output->shape, corner);
        ref_store_code(output, element, ref_code(input, i));
    }
}

qx_status ref_pad(const evaluation *e, const qx_params *params)
{
    const size_t count = qx_elements_of(&e->out[0]);
    for (size_t i = 0; i < count; i++) {
        ref_store_code(&e->out[0], i, e->steps->outside(params->output_offset));
    }
    size_t corner[QX_MAX_RANK] = {0};
    for (size_t d = 0; d < e->in[0].shape.rank; d++) {
        corner[d] = (size_t)e->call->attrs->paddings.values[2 * d];
    }
    place(&e->in[0], &e->out[0], corner);
    return QX_OK;
}

qx_status ref_transpose(const evaluation *e, const qx_params *params)
{
    (void)params;
    const size_t count = qx_elements_of(&e->out[0]);
    for (size_t i = 0; i < count; i++) {
        size_t at[QX_MAX_RANK] = {0};
        size_t source[QX_MAX_RANK] = {0};
        ref_coordinates(&e->out[0].shape, i, at);
        for (size_t d = 0; d < e->out[0].shape.rank; d++) {
            source[e->call->attrs->perm.values[d]] = at[d];
        }
        ref_store_code(&e->out[0], i, ref_code(&e->in[0], ref_element_at(&e->in[0].shape, source)));
    }
    return QX_OK;
}

qx_status ref_reshape(const evaluation *e, const qx_params *params)
{
    (void)params;
    memcpy(e->out[0].data, e->in[0].data, qx_bytes_of(e->in[0].type, qx_elements_of(&e->in[0])));
    return QX_OK;
}

qx_status ref_concatenation(const evaluation *e, const qx_params *params)
{
    (void)params;
    const size_t axis = qx_concatenation_axis(e->call);
    size_t corner[QX_MAX_RANK] = {0};
    for (size_t i = 0; i < e->call->input_count; i++) {
        place(&e->in[i], &e->out[0], corner);
        corner[axis] += e->in[i].shape.dims[axis];
    }
    return QX_OK;
}
