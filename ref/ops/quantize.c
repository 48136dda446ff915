// quantize: q = clamp(round(x / scale) + zero point), with the scale and zero point of its channel.
#include "quantizing.h"
#include "runtimes.h"

static qx_status prepare(evaluation *e)
{
    const qx_tensor *codes = &e->out[0];
    const bool narrow = e->call->attrs->narrow;
    QX_TRY(ref_check_encoding(e, codes, "output"));
    ref_rule(e, !ref_runtime_quantizes(e->call->profile, codes, narrow),
             "the profile's formula serves every type, axis and narrow range");
    e->layout = qx_layout_of(codes, codes->quantization.per_channel, codes->quantization.axis);
    e->bounds = ref_range_of(codes->type, narrow);
    return QX_OK;
}

static int64_t element(const evaluation *e, size_t i)
{
    const size_t channel = ref_channel_of(&e->layout, i);
    return ref_quantize(e, i, ref_scale_of(&e->out[0], channel),
                        qx_zero_point_of(&e->out[0], channel));
}

const ref_definition ref_quantize_definition = {
    .prepare = prepare, .element = element, .shared_steps = REF_ROUNDS | REF_ADDS_ZERO_POINT};
