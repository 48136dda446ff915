// gather: y[b, o, j, r] = x[b, o, indices[b, j], r], where each letter is any number of dimensions.
#include "layer.h"

static int64_t element(const evaluation *e, size_t i)
{
    const qx_tensor *input = &e->in[0];
    const qx_tensor *indices = &e->in[1];
    const size_t axis = qx_axis_of(e->call);
    const size_t shared = qx_batch_dims_of(e->call);
    const size_t own = indices->shape.rank - shared;
    size_t at[QX_MAX_RANK] = {0};
    size_t from[QX_MAX_RANK] = {0};
    ref_coordinates(&e->out[0].shape, i, at);
    for (size_t d = 0; d < indices->shape.rank; d++) {
        from[d] = at[d < shared ? d : axis + d - shared];
    }
    const int64_t index = ref_code(indices, ref_element_at(&indices->shape, from));
    ref_note(e, i, "index", (double)index);
    for (size_t d = 0; d < input->shape.rank; d++) {
        from[d] = d < axis ? at[d] : d == axis ? (size_t)index : at[d - 1 + own];
    }
    return ref_code(input, ref_element_at(&input->shape, from));
}

// An empty output reads no index, and a description has none.
static qx_status prepare(evaluation *e)
{
    QX_TRY(ref_prepare_move(e));
    const size_t length = e->in[0].shape.dims[qx_axis_of(e->call)];
    const size_t count = qx_elements_of(e->out) != 0 ? qx_elements_of(&e->in[1]) : 0;
    for (size_t i = 0; e->in[1].data != NULL && i < count; i++) {
        const int64_t index = ref_code(&e->in[1], i);
        if (index < 0 || (uint64_t)index >= length) {
            return ref_refuse(e, QX_ERROR_INDEX, "an index", "is outside its tensor");
        }
    }
    return QX_OK;
}

const ref_definition ref_gather_definition = {.prepare = prepare, .element = element};
