// Finds the elements of a reduction.
#include "reduction.h"

void ref_measure_reduction(evaluation *e)
{
    const uint32_t dims = qx_reduced_dims(e->call);
    e->reduction.kept = e->reduction.reduced = e->in[0].shape;
    for (size_t d = 0; d < e->in[0].shape.rank; d++) {
        qx_shape *without = (dims >> d & 1) != 0 ? &e->reduction.kept : &e->reduction.reduced;
        without->dims[d] = 1;
    }
    e->reduction.size = qx_reduced_count(e->call);
}

// The place in the input of an element of `part`, which is its shape with some dimensions 1.
static size_t place_of(const evaluation *e, const qx_shape *part, size_t element)
{
    size_t at[QX_MAX_RANK] = {0};
    ref_coordinates(part, element, at);
    return ref_element_at(&e->in[0].shape, at);
}

size_t ref_reduction_start(const evaluation *e, size_t i)
{
    return place_of(e, &e->reduction.kept, i);
}

size_t ref_reduction_offset(const evaluation *e, size_t k)
{
    return place_of(e, &e->reduction.reduced, k);
}
