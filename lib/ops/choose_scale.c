// An encoding from the range of the real values.
#include <qexact/convert.h>

#include "drivers/encoding.h"
#include "drivers/handler.h"

static double magnitude_of(double value)
{
    return value < 0 ? -value : value;
}

qx_status qx_choose_scale(float min, float max, qx_type type, bool narrow, qx_encoding *encoding)
{
    qx_encoding chosen = {.type = type, .scale = 1, .narrow = narrow};
    QX_TRY(encoding == NULL ? QX_ERROR_ARGUMENT : qx_check_encoding(&chosen, QX_SMALL_TYPES));
    if (!(min >= -FLT_MAX && min <= max && max <= FLT_MAX)) {
        return QX_ERROR_SCALE;
    }
    const double below = min < 0 ? min : 0;
    const double above = max > 0 ? max : 0;
    if (below != above) {
        const double lo = (double)(qx_type_min(type) + narrow);
        const double hi = (double)qx_type_max(type);
        const double scale = (above - below) / (hi - lo);
        chosen.scale = (float)scale;
        if (chosen.scale == 0) {
            return QX_ERROR_SCALE;
        }
        // The end with the smaller terms carries the smaller rounding error.
        const bool from_below = magnitude_of(lo) - below / scale < hi + above / scale;
        const double zero = from_below ? lo - below / scale : hi - above / scale;
        const double limited = zero < lo ? lo : zero > hi ? hi : zero;
        const int32_t whole = (int32_t)limited;
        chosen.zero_point = whole + (limited - whole >= 0.5) - (limited - whole <= -0.5);
    }
    *encoding = chosen;
    return QX_OK;
}

static qx_status run_choose_scale(const qx_context *context, const qx_call *call, void *plan)
{
    (void)context;
    (void)plan;
    const float *ends = call->inputs[0].data;
    qx_encoding chosen = {0};
    const qx_status status =
        qx_choose_scale(ends[0], ends[1], call->inputs[1].type, call->attrs->narrow, &chosen);
    if (status == QX_ERROR_SCALE) {
        return qx_refuse(call->reason, status, "range",
                         "isn't finite, is reversed, or is so narrow that its scale underflows");
    }
    QX_TRY(status);
    *(float *)call->outputs[0].data = chosen.scale;
    *(int32_t *)call->outputs[1].data = chosen.zero_point;
    return QX_OK;
}

const qx_handler qx_choose_scale_handler = {.run = run_choose_scale};
