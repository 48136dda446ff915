// quantize, quantize_symmetric and choose_scale.
#include <math.h>

#include "evaluation.h"
#include "runtimes.h"

// The runtimes cast the rounded quotient to a 32-bit integer (64 for i64) and add the zero point
// there, before they clamp.
static bool overflows_a_cast(double code, double rounded, qx_type type)
{
    return fmax(fabs(code), fabs(rounded)) >= (type == QX_I64 ? 0x1p63 : 0x1p31);
}

static int64_t quantize_element(const evaluation *e, size_t i, double scale, int32_t zero_point,
                                ref_range range)
{
    const double value = ((const float *)e->in[0].data)[i];
    const double quotient = ref_note(e, i, "quotient", e->steps->quotient(value, scale));
    if (e->steps->encode != NULL) {
        return e->steps->encode(e->steps, quotient, zero_point, range);
    }
    const double rounded = ref_note(e, i, "rounded", e->steps->round(quotient));
    const double code = ref_note(e, i, "plus zero point", e->steps->offset(rounded, zero_point));
    const int64_t clamped = e->steps->clamp(code, range);
    ref_note(e, i, "clamped", (double)clamped);

    ref_rule(e, isnan(quotient), "NaN gives the zero point");
    ref_rule(e, overflows_a_cast(code, rounded, e->out[0].type),
             "infinite and huge quotients saturate");
    return clamped;
}

qx_status ref_op_quantize(const evaluation *e)
{
    const qx_tensor *codes = &e->out[0];
    const bool narrow = e->call->attrs->narrow;
    QX_TRY(ref_check_encoding(e, codes, "output"));
    ref_rule(e, !ref_runtime_quantizes(e->call->profile, codes, narrow),
             "the profile's formula serves every type, axis and narrow range");

    const qx_layout layout =
        qx_layout_of(codes, codes->quantization.per_channel, codes->quantization.axis);
    const ref_range range = ref_range_of(codes->type, narrow);
    const size_t count = qx_elements_of(codes);
    for (size_t i = 0; i < count; i++) {
        const size_t channel = e->steps->index(&layout, i);
        const double scale = e->steps->scale(codes, channel);
        ref_store_code(codes, i,
                       quantize_element(e, i, scale, e->steps->zero_point(codes, channel), range));
    }
    return QX_OK;
}

static void choose_symmetric_scales(const evaluation *e, const qx_layout *layout, double highest)
{
    const float *values = e->in[0].data;
    float *scales = e->out[1].data;
    for (size_t channel = 0; channel < layout->channels; channel++) {
        scales[channel] = 0;
    }
    const size_t count = qx_elements_of(&e->in[0]);
    for (size_t i = 0; i < count; i++) {
        float *largest = &scales[e->steps->index(layout, i)];
        if (isfinite(values[i])) {
            *largest = fmaxf(*largest, fabsf(values[i]));
        }
    }
    for (size_t channel = 0; channel < layout->channels; channel++) {
        const double scale = ref_fl32(scales[channel] / highest);
        ref_rule(e, scale == 0, "a channel with no magnitude takes scale 1");
        scales[channel] = scale == 0 ? 1 : (float)scale;
    }
}

qx_status ref_op_quantize_symmetric(const evaluation *e)
{
    const qx_tensor *codes = &e->out[0];
    const qx_layout layout = qx_layout_of(codes, e->call->attrs->has_axis, e->call->attrs->axis);
    // A u8 holds the i8 code's byte, which is what storing keeps.
    const int64_t highest = qx_type_max(codes->type == QX_U8 ? QX_I8 : codes->type);
    choose_symmetric_scales(e, &layout, (double)highest);

    const float *scales = e->out[1].data;
    const size_t count = qx_elements_of(codes);
    for (size_t i = 0; i < count; i++) {
        const double scale = ref_note(e, i, "scale", scales[e->steps->index(&layout, i)]);
        ref_store_code(codes, i, quantize_element(e, i, scale, 0, (ref_range){-highest, highest}));
    }
    return QX_OK;
}

qx_status ref_op_choose_scale(const evaluation *e)
{
    const float *ends = e->in[0].data;
    if (!isfinite(ends[0]) || !isfinite(ends[1]) || ends[0] > ends[1]) {
        return ref_refuse(e, QX_ERROR_SCALE, "range", "isn't finite, or its min exceeds its max");
    }
    const double a = fmin(ends[0], 0);
    const double b = fmax(ends[1], 0);
    ref_rule(e, a != ends[0] || b != ends[1], "the range is widened to include 0");
    ref_rule(e, a == b, "a range of zero width takes scale 1");

    const ref_range range = ref_range_of(e->in[1].type, e->call->attrs->narrow);
    const double lo = (double)range.min;
    const double hi = (double)range.max;
    const double scale = ref_note(e, 0, "scale in double", a == b ? 1 : (b - a) / (hi - lo));
    if (ref_fl32(scale) == 0) {
        return ref_refuse(e, QX_ERROR_SCALE, "range", "is so narrow that its scale underflows");
    }
    const bool from_below = fabs(lo) + fabs(a / scale) < fabs(hi) + fabs(b / scale);
    const double zero = from_below ? lo - a / scale : hi - b / scale;
    *(float *)e->out[0].data = (float)scale;
    ref_store_code(&e->out[1], 0, a == b ? 0 : e->steps->clamp(e->steps->round(zero), range));
    return QX_OK;
}
