// conv_multiplier: f32(sx * sw) / sy, if the bias's scale fits.
#include "rescaling.h"

static qx_status prepare(evaluation *e)
{
    QX_TRY(ref_check_conv_encodings(e));
    return ref_check_per_tensor_scales(e, &e->in[0], &e->in[1], &e->in[2], &e->in[3]);
}

static int64_t element(const evaluation *e, size_t i)
{
    (void)i;
    return (int64_t)qx_bits_of_f64(ref_per_tensor_multiplier(e, &e->in[0], &e->in[1], &e->in[3]));
}

const ref_definition ref_conv_multiplier_definition = {.prepare = prepare, .element = element};
