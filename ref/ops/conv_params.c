// conv_params: QM(sx * sw[c] / sy) for each output channel, and the activation's bounds.
#include "activation.h"
#include "rescaling.h"

enum {
    MULTIPLIERS,
    SHIFTS,
    BOUNDS
};

static qx_status prepare(evaluation *e)
{
    const qx_tensor *in = e->in;
    QX_TRY(ref_check_conv_encodings(e));
    if (in[0].type == QX_U8) {
        QX_TRY(ref_check_per_tensor_scales(e, &in[0], &in[1], &in[2], &in[3]));
    }
    return ref_activation_bounds(e, &in[3], &e->bounds);
}

static int64_t element(const evaluation *e, size_t i)
{
    if (e->output == BOUNDS) {
        return i == 0 ? e->bounds.min : e->bounds.max;
    }
    const double real = ref_channel_multiplier(e, &e->in[0], &e->in[1], &e->in[3], i);
    const ref_pair pair = e->steps->quantize_multiplier(ref_note(e, i, "real multiplier", real));
    return e->output == MULTIPLIERS ? pair.multiplier : pair.shift;
}

const ref_definition ref_conv_params_definition = {.prepare = prepare, .element = element};
