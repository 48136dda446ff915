// The steps that the layers which only move elements share.
#include "moves.h"

ref_place ref_output_place(const evaluation *e, size_t i)
{
    ref_place place = {{0}};
    ref_coordinates(&e->out[e->output].shape, i, place.at);
    return place;
}

int64_t ref_moved(const evaluation *e, size_t i, const qx_tensor *input, ref_place source)
{
    const size_t element = ref_element_at(&input->shape, source.at);
    ref_note(e, i, "source element", (double)element);
    return ref_code(input, element);
}

qx_status ref_prepare_indexed(evaluation *e, bool (*fit)(const evaluation *e))
{
    QX_TRY(ref_prepare_move(e));
    bool reads = false;
    for (size_t k = 0; k < e->call->output_count; k++) {
        reads = reads || qx_elements_of(&e->out[k]) != 0;
    }
    // A description has no data.
    for (size_t k = 1; k < e->call->input_count; k++) {
        reads = reads && (e->in[k].data != NULL || qx_elements_of(&e->in[k]) == 0);
    }
    return !reads || fit(e)
               ? QX_OK
               : ref_refuse(e, QX_ERROR_INDEX, "an index", qx_index_fault(e->call->op));
}

int64_t ref_same_element(const evaluation *e, size_t i)
{
    return ref_code(&e->in[0], i);
}

bool ref_unpad(const evaluation *e, ref_place *place)
{
    const qx_shape *shape = &e->in[0].shape;
    for (size_t d = 0; d < shape->rank; d++) {
        const size_t front = (size_t)e->call->attrs->paddings.values[2 * d];
        if (place->at[d] < front || place->at[d] - front >= shape->dims[d]) {
            return false;
        }
        place->at[d] -= front;
    }
    return true;
}

bool ref_blocks_fit(const evaluation *e, const qx_shape *whole, const qx_shape *batched)
{
    uint64_t places = 1;
    for (size_t d = 1; d + 1 < whole->rank; d++) {
        const int64_t block = ref_code(&e->in[1], d - 1);
        const int64_t before = ref_code(&e->in[2], 2 * d - 2);
        const int64_t after = ref_code(&e->in[2], 2 * d - 1);
        const uint64_t padded = (uint64_t)whole->dims[d] + (uint64_t)(before + after);
        if (block < 1 || before < 0 || after < 0 || padded < whole->dims[d] ||
            padded % (uint64_t)block != 0 || padded / (uint64_t)block != batched->dims[d]) {
            return false;
        }
        places *= (uint64_t)block;
    }
    return batched->dims[0] % places == 0 && batched->dims[0] / places == whole->dims[0];
}
