// The codes of the layers that have no weights. They are i8 or i16: `width` is 1 or 2 bytes.
#ifndef QX_KERNELS_CODES_H
#define QX_KERNELS_CODES_H

#include "fixed_point.h"
#include "walk.h"

// The bytes that a thread must have to work on for waking it to pay.
#define QX_PART_BYTES ((size_t)1 << 16)

static inline int32_t qx_code_at(size_t width, const void *codes, size_t index)
{
    return width == 1 ? ((const int8_t *)codes)[index] : ((const int16_t *)codes)[index];
}

static inline void qx_set_code(size_t width, void *codes, size_t index, int32_t code)
{
    if (width == 1) {
        ((int8_t *)codes)[index] = (int8_t)code;
    } else {
        ((int16_t *)codes)[index] = (int16_t)code;
    }
}

// From an accumulator to a code: rescale, add the offset, clamp.
typedef struct qx_code_rule {
    qx_rescaling rescaling;
    qx_pair pair;
    int32_t offset;
    int32_t min;
    int32_t max;
} qx_code_rule;

static inline int32_t qx_apply_code_rule(const qx_code_rule *rule, int32_t accumulator)
{
    return rule->offset + qx_clamp_i32(qx_rescale_in(rule->rescaling, accumulator, rule->pair),
                                       rule->min - rule->offset, rule->max - rule->offset);
}

#endif
