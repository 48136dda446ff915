// mean.
#include <math.h>

#include "layers.h"

qx_status ref_mean_params(const evaluation *e, qx_params *params, int32_t *lists)
{
    (void)lists;
    QX_TRY(ref_begin_params(e, 1, params));
    if (ref_is_exact(e)) {
        return QX_OK;
    }
    // The division by the size goes into the multiplier, raised by as many bits as it then loses.
    const uint64_t size = qx_mean_size(e->call);
    const ref_pair pair =
        e->steps->fix(e->steps->ratio(ref_scale_of(&e->in[0], 0), 1, ref_scale_of(&e->out[0], 0)));
    const int32_t bits = (int32_t)fmin(fmin(ilogb((double)size), 32), 31 + pair.shift);
    params->output_multiplier = (int32_t)(((uint64_t)pair.multiplier << bits) / size);
    params->output_shift = pair.shift - bits;
    return QX_OK;
}

qx_status ref_mean(const evaluation *e, const qx_params *params)
{
    const qx_shape *shape = &e->in[0].shape;
    qx_shape kept = *shape;
    qx_shape reduced = *shape;
    for (size_t d = 0; d < shape->rank; d++) {
        ((qx_reduced_dims(e->call) >> d & 1) != 0 ? &kept : &reduced)->dims[d] = 1;
    }
    const size_t size = qx_mean_size(e->call);
    const size_t count = qx_elements_of(&e->out[0]);
    for (size_t i = 0; i < count; i++) {
        size_t base[QX_MAX_RANK] = {0};
        ref_coordinates(&kept, i, base);
        int64_t sum = 0;
        for (size_t k = 0; k < size; k++) {
            size_t within[QX_MAX_RANK] = {0};
            ref_coordinates(&reduced, k, within);
            const size_t element = ref_element_at(shape, base) + ref_element_at(shape, within);
            sum += ref_code(&e->in[0], element) + params->input_offset;
        }
        const double real =
            ref_note(e, i, "sum", (double)sum) * ref_scale_of(&e->in[0], 0) / (double)size;
        const ref_pair pair = {params->output_multiplier, params->output_shift};
        ref_finish(e, params, i,
                   ref_is_exact(e) ? ref_away(real / ref_scale_of(&e->out[0], 0))
                                   : ref_rescale(e, i, ref_wrap32(e, sum), pair));
    }
    return QX_OK;
}
