// mean: y = finish(rescale(the sum of x - zx)), with the division by n in the multiplier.
#include <math.h>

#include "layer.h"

static qx_status prepare(evaluation *e)
{
    QX_TRY(ref_begin_params(e, 1));
    const uint32_t dims = qx_reduced_dims(e->call);
    e->reduction.kept = e->reduction.reduced = e->in[0].shape;
    for (size_t d = 0; d < e->in[0].shape.rank; d++) {
        qx_shape *without = (dims >> d & 1) != 0 ? &e->reduction.kept : &e->reduction.reduced;
        without->dims[d] = 1;
    }
    e->reduction.size = qx_reduced_count(e->call);
    if (ref_is_exact(e)) {
        return QX_OK;
    }
    // The division by the size goes into the multiplier, raised by as many bits as it then loses.
    const uint64_t size = e->reduction.size;
    const ref_pair pair = e->steps->quantize_multiplier(
        e->steps->ratio(ref_scale_of(&e->in[0], 0), 1, ref_scale_of(&e->out[0], 0)));
    const int32_t bits = (int32_t)fmin(fmin(ilogb((double)size), 32), 31 + pair.shift);
    e->params.output_multiplier = (int32_t)(((uint64_t)pair.multiplier << bits) / size);
    e->params.output_shift = pair.shift - bits;
    return QX_OK;
}

// The place in the input of an element of `part`, which is its shape with some dimensions 1.
static size_t place_of(const evaluation *e, const qx_shape *part, size_t element)
{
    size_t at[QX_MAX_RANK] = {0};
    ref_coordinates(part, element, at);
    return ref_element_at(&e->in[0].shape, at);
}

static double rescaled(const evaluation *e, size_t i)
{
    const size_t first = place_of(e, &e->reduction.kept, i);
    int64_t sum = 0;
    for (size_t k = 0; k < e->reduction.size; k++) {
        sum += ref_centred(e, first + place_of(e, &e->reduction.reduced, k));
    }
    ref_note(e, i, "sum", (double)sum);
    if (ref_is_exact(e)) {
        return ref_in_output_steps(e, ref_real(e, 0, (double)sum) / (double)e->reduction.size);
    }
    return ref_rescale(e, i, ref_wrap32(e, sum), ref_output_pair(e));
}

const ref_definition ref_mean_definition = {.prepare = prepare, .rescaled = rescaled};
