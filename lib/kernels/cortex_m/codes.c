// Elementwise kernels from codes to codes: tables, requantize, add and sub.
#include "kernels.h"
#include "kernels/requantizer.h"
#include "lanes.h"

void qx_cortex_m_look_up(const uint8_t table[256], const void *input, size_t count, void *output)
{
    const uint8_t *from = input;
    uint8_t *to = output;
#ifdef QX_HAVE_MVE
    for (; count >= 16; count -= 16, from += 16, to += 16) {
        vstrbq_u8(to, vldrbq_gather_offset_u8(table, vldrbq_u8(from)));
    }
#endif
    for (; count >= 4; count -= 4, from += 4, to += 4) {
        to[0] = table[from[0]];
        to[1] = table[from[1]];
        to[2] = table[from[2]];
        to[3] = table[from[3]];
    }
    qx_scalar_look_up(table, from, count, to);
}

// A code less its zero point is below 2^16.
#define MOST_CODE_SHIFT 15

void qx_cortex_m_requantize(const qx_requantizer *requantizer, const void *input, size_t count,
                            void *output)
{
    const qx_requantize_plan plan = qx_plan_of(requantizer);
    if (qx_plan_has_table(&plan)) {
        qx_cortex_m_look_up(requantizer->table, input, count, output);
        return;
    }
    if (count < QX_M_LANES || plan.output_type == QX_I32 ||
        plan.pair.shift > (plan.input_type == QX_I32 ? 0 : MOST_CODE_SHIFT)) {
        qx_scalar_requantize(requantizer, input, count, output);
        return;
    }
    const bool once = plan.rescaling == QX_ROUND_ONCE;
    const qx_m_bounds bounds =
        qx_m_bounds_of(plan.output_zero_point, (int32_t)qx_type_min(plan.output_type),
                       (int32_t)qx_type_max(plan.output_type));
    for (size_t i = 0; i < count; i += QX_M_LANES) {
        const size_t at = qx_m_step_start(i, QX_M_LANES, count);
        const qx_m_lanes steps = qx_m_load(plan.input_type, input, at) - plan.input_zero_point;
        qx_m_store(plan.output_type, output, at,
                   qx_m_bound(qx_m_rescale(once, steps, plan.pair), &bounds));
    }
}

// Each term is below 2^28, and the shifts are at most 0, 0 and 1, so nothing overflows.
QX_SPECIALIZED void add_m_lanes(bool once, qx_binary how, const void *first, const void *second,
                                size_t count, void *output)
{
    const qx_m_bounds bounds = qx_m_bounds_of(how.rule.offset, how.rule.min, how.rule.max);
    const int32_t sign = how.combination == QX_DIFFERENCE ? -1 : 1;
    for (size_t i = 0; i < count; i += QX_M_LANES) {
        const size_t at = qx_m_step_start(i, QX_M_LANES, count);
        const qx_m_lanes x = qx_m_shift_left(qx_m_load(QX_I8, first, at) + how.offsets[0], 20);
        const qx_m_lanes y = qx_m_shift_left(qx_m_load(QX_I8, second, at) + how.offsets[1], 20);
        const qx_m_lanes sum =
            qx_m_rescale(once, x, how.pairs[0]) + qx_m_rescale(once, y, how.pairs[1]) * sign;
        qx_m_store(QX_I8, output, at, qx_m_bound(qx_m_rescale(once, sum, how.rule.pair), &bounds));
    }
}

void qx_cortex_m_binary(const qx_binary *how, const void *first, const void *second, size_t count,
                        void *output)
{
    if (how->width != 1 || how->combination == QX_PRODUCT || count < QX_M_LANES) {
        qx_scalar_binary(how, first, second, count, output);
    } else if (how->rule.rescaling == QX_ROUND_ONCE) {
        add_m_lanes(true, *how, first, second, count, output);
    } else {
        add_m_lanes(false, *how, first, second, count, output);
    }
}
