// The library's checks of scales and zero points.
#ifndef QX_DRIVERS_ENCODING_H
#define QX_DRIVERS_ENCODING_H

#include <qexact/convert.h>

#include "core/checks.h"
#include "kernels/float_mode.h"

// Finite and above zero. Read from the bits, so that it holds in any floating-point mode.
static inline bool qx_scale_is_valid(float scale)
{
    return qx_bits_of_f32(scale) - 1 < 0x7f7fffffU;
}

static inline bool qx_zero_point_is_valid(qx_type type, int32_t zero_point)
{
    if (qx_type_in(type, QX_WIDE_TYPES)) {
        return zero_point == 0;
    }
    return zero_point >= qx_type_min(type) && zero_point <= qx_type_max(type);
}

// Also checks the floating-point mode, as whoever takes a scale computes with it.
static inline qx_status qx_check_encoding(const qx_encoding *encoding, qx_types types)
{
    if (encoding == NULL) {
        return QX_ERROR_ARGUMENT;
    }
    if (!qx_type_in(encoding->type, types)) {
        return QX_ERROR_TYPE;
    }
    if (!qx_scale_is_valid(encoding->scale)) {
        return QX_ERROR_SCALE;
    }
    if (!qx_zero_point_is_valid(encoding->type, encoding->zero_point)) {
        return QX_ERROR_ZERO_POINT;
    }
    return qx_float_mode_is_standard() ? QX_OK : QX_ERROR_FLOAT_MODE;
}

// The encoding of a tensor that has at least one scale, or of its first channel.
static inline qx_encoding qx_encoding_of(const qx_tensor *tensor)
{
    return (qx_encoding){.type = tensor->type,
                         .scale = tensor->quantization.scales[0],
                         .zero_point = qx_zero_point_of(tensor, 0)};
}

// The floating-point mode, and every scale and zero point of a tensor whose structure is checked.
qx_status qx_check_encodings_of(const qx_tensor *tensor, const char *subject, qx_reason *reason);

#endif
