// From codes to codes: bytes through a table, and the other types by rescaling.
#include "kernels/requantizer.h"
#include "neon.h"
#include "rescale.h"

// One instruction reads a quarter of the table, and leaves the lanes whose index is beyond it.
void qx_neon_look_up(const uint8_t table[256], const void *input, size_t count, void *output)
{
    if (count < QX_GROUP) {
        qx_scalar_look_up(table, input, count, output);
        return;
    }
    const uint8x16x4_t first = vld1q_u8_x4(table);
    const uint8x16x4_t second = vld1q_u8_x4(table + 64);
    const uint8x16x4_t third = vld1q_u8_x4(table + 128);
    const uint8x16x4_t fourth = vld1q_u8_x4(table + 192);
    for (size_t at = 0; at != count; at = qx_next_group(at, count)) {
        const uint8x16_t index = vld1q_u8((const uint8_t *)input + at);
        uint8x16_t found = vqtbl4q_u8(first, index);
        found = vqtbx4q_u8(found, second, veorq_u8(index, vdupq_n_u8(64)));
        found = vqtbx4q_u8(found, third, veorq_u8(index, vdupq_n_u8(128)));
        found = vqtbx4q_u8(found, fourth, veorq_u8(index, vdupq_n_u8(192)));
        vst1q_u8((uint8_t *)output + at, found);
    }
}

void qx_neon_requantize(const qx_requantizer *requantizer, const void *input, size_t count,
                        void *output)
{
    if (count < QX_GROUP) {
        qx_scalar_requantize(requantizer, input, count, output);
        return;
    }
    const qx_requantize_plan plan = qx_plan_of(requantizer);
    if (qx_plan_has_table(&plan)) {
        qx_neon_look_up(requantizer->table, input, count, output);
        return;
    }
    const qx_pair_vectors pair = qx_vectors_of_pair(plan.rescaling, plan.pair);
    const qx_code_range range = {plan.output_type, plan.output_zero_point,
                                 (int32_t)qx_type_min(plan.output_type),
                                 (int32_t)qx_type_max(plan.output_type)};
    for (size_t at = 0; at != count; at = qx_next_group(at, count)) {
        const int32x4x4_t steps = qx_load_steps(plan.input_type, input, at, plan.input_zero_point);
        qx_store_steps(range, output, at, qx_rescale_by_pair(steps, pair));
    }
}
