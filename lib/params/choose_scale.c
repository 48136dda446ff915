// An encoding from the range of the real values.
#include <qexact/convert.h>

#include "encoding.h"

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
