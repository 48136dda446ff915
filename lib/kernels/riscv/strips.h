// Loads, rescales and stores a strip: `vl` lanes of 32 bits, as many as four registers hold or
// fewer. No access goes beyond `vl` elements, so a buffer's tail is just a shorter strip.
#ifndef QX_RISCV_STRIPS_H
#define QX_RISCV_STRIPS_H

#include <riscv_vector.h>

#include "core/elements.h"
#include "kernels/fixed_point.h"
#include "kernels/inlining.h"

static inline size_t qx_strip_length(size_t left)
{
    return __riscv_vsetvl_e32m4(left);
}

static inline vint32m4_t qx_strip_of(int32_t value, size_t vl)
{
    return __riscv_vmv_v_x_i32m4(value, vl);
}

// The other types are left to the scalar kernels.
static inline bool qx_strips_take(qx_type type)
{
    return type != QX_I4 && type != QX_I64;
}

QX_SPECIALIZED vint32m4_t qx_load_strip(qx_type type, const void *codes, size_t at, size_t vl)
{
    if (type == QX_I8) {
        return __riscv_vsext_vf4(__riscv_vle8_v_i8m1((const int8_t *)codes + at, vl), vl);
    }
    if (type == QX_U8) {
        return __riscv_vreinterpret_i32m4(
            __riscv_vzext_vf4(__riscv_vle8_v_u8m1((const uint8_t *)codes + at, vl), vl));
    }
    if (type == QX_I16) {
        return __riscv_vsext_vf2(__riscv_vle16_v_i16m2((const int16_t *)codes + at, vl), vl);
    }
    return __riscv_vle32_v_i32m4((const int32_t *)codes + at, vl);
}

typedef struct qx_strip_range {
    qx_type type;
    int32_t min;
    int32_t max;
} qx_strip_range;

static inline qx_strip_range qx_strip_range_of(qx_type type, bool narrow)
{
    return (qx_strip_range){type, (int32_t)qx_type_min(type) + narrow, (int32_t)qx_type_max(type)};
}

// Clamps, and stores as bytes, which need no alignment.
QX_SPECIALIZED void qx_store_strip(qx_strip_range range, void *codes, size_t at, vint32m4_t x,
                                   size_t vl)
{
    int8_t *bytes = codes;
    x = __riscv_vmin(__riscv_vmax(x, range.min, vl), range.max, vl);
    if (range.type == QX_I32) {
        __riscv_vse8(bytes + 4 * at, __riscv_vreinterpret_i8m4(x), 4 * vl);
    } else if (range.type == QX_I16) {
        __riscv_vse8(bytes + 2 * at, __riscv_vreinterpret_i8m2(__riscv_vncvt_x(x, vl)), 2 * vl);
    } else {
        __riscv_vse8(bytes + at, __riscv_vncvt_x(__riscv_vncvt_x(x, vl), vl), vl);
    }
}

static inline vuint32m4_t qx_shift_counts(vint32m4_t bits)
{
    return __riscv_vreinterpret_u32m4(bits);
}

// qx_rescale_once: the narrowing shift rounds ties up and saturates.
QX_SPECIALIZED vint32m4_t qx_rescale_strip_once(vint32m4_t x, vint32m4_t multipliers,
                                                vint32m4_t shifts, size_t vl)
{
    return __riscv_vnclip(__riscv_vwmul(x, multipliers, vl),
                          qx_shift_counts(__riscv_vrsub(shifts, 31, vl)), __RISCV_VXRM_RNU, vl);
}

// qx_rescale_twice; `raises` if any shift is positive. vsmul is qx_multiply_high. The last shift
// rounds ties up, so a negative value that is to be shifted first loses 1.
QX_SPECIALIZED vint32m4_t qx_rescale_strip_twice(bool raises, vint32m4_t x, vint32m4_t multipliers,
                                                 vint32m4_t shifts, size_t vl)
{
    if (raises) {
        const vint32m4_t up = __riscv_vmin(__riscv_vmax(shifts, 0, vl), 31, vl);
        const vuint32m4_t powers =
            __riscv_vsll(__riscv_vmv_v_x_u32m4(1, vl), qx_shift_counts(up), vl);
        x = __riscv_vnclip(__riscv_vwmulsu(x, powers, vl), 0, __RISCV_VXRM_RNU, vl);
        shifts = __riscv_vmin(shifts, 0, vl);
    }
    x = __riscv_vsmul(x, multipliers, __RISCV_VXRM_RNU, vl);
    x = __riscv_vsadd(x, __riscv_vsra(__riscv_vand(x, shifts, vl), 31, vl), vl);
    return __riscv_vssra(x, qx_shift_counts(__riscv_vneg(shifts, vl)), __RISCV_VXRM_RNU, vl);
}

// qx_rescale_in
QX_SPECIALIZED vint32m4_t qx_rescale_strip(qx_rescaling rescaling, vint32m4_t x, qx_pair pair,
                                           size_t vl)
{
    const vint32m4_t multipliers = qx_strip_of(pair.multiplier, vl);
    const vint32m4_t shifts = qx_strip_of(pair.shift, vl);
    return rescaling == QX_ROUND_ONCE
               ? qx_rescale_strip_once(x, multipliers, shifts, vl)
               : qx_rescale_strip_twice(pair.shift > 0, x, multipliers, shifts, vl);
}

#endif
