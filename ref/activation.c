// A fused activation's ends, and their codes.
#include "activation.h"

#include <float.h>
#include <math.h>

void ref_activation_ends(const evaluation *e, double *min, double *max)
{
    static const double ends[][2] = {
        [QX_ACTIVATION_NONE] = {-FLT_MAX, FLT_MAX},
        [QX_ACTIVATION_RELU] = {0, FLT_MAX},
        [QX_ACTIVATION_RELU_N1_TO_1] = {-1, 1},
        [QX_ACTIVATION_RELU6] = {0, 6},
    };
    *min = ends[e->call->attrs->activation][0];
    *max = ends[e->call->attrs->activation][1];
}

// An open end leaves *bound as it is.
static qx_status quantize_end(const evaluation *e, double end, const qx_tensor *output,
                              int64_t *bound)
{
    if (fabs(end) == FLT_MAX) {
        return QX_OK;
    }
    if (e->method->multiplier == QX_MULTIPLIER_F32) {
        // Here the zero point is added in f32, before the rounding.
        const double code =
            ref_fl32(ref_fl32(end / ref_scale_of(output, 0)) + qx_zero_point_of(output, 0));
        *bound = e->steps->clamp(e->steps->round(code), ref_range_of(output->type, false));
        return QX_OK;
    }
    const double steps = e->steps->round_bound(e->steps->quotient(end, ref_scale_of(output, 0)));
    if (fabs(steps) >= 0x1p31) {
        return ref_refuse(e, QX_ERROR_OVERFLOW, "output",
                          "has a scale too small for its activation's bounds");
    }
    const double code = steps + qx_zero_point_of(output, 0);
    ref_rule(e, code < INT32_MIN || code > INT32_MAX, "adding the zero point never wraps");
    *bound = e->steps->clamp(code, ref_range_of(output->type, false));
    return QX_OK;
}

qx_status ref_activation_bounds(const evaluation *e, const qx_tensor *output, ref_range *bounds)
{
    double min = 0;
    double max = 0;
    ref_activation_ends(e, &min, &max);
    *bounds = ref_range_of(output->type, false);
    QX_TRY(quantize_end(e, min, output, &bounds->min));
    return quantize_end(e, max, output, &bounds->max);
}
