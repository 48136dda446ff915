// The loops that sum a staged depthwise tile, for vectors of any width. The including file defines
// DEPTHWISE_LANES, the types depthwise_vector and depthwise_bounds, and the functions used here.
#include "depthwise_tiles.h"

// One vector of each of the groups.
QX_SPECIALIZED void sum_depthwise_vectors(size_t pairs, const size_t *offsets,
                                          const int32_t *const *from, const int32_t *constants,
                                          size_t element, depthwise_vector *sums)
{
#pragma GCC unroll 4
    for (size_t g = 0; g < QX_GROUPS_AT_ONCE; g++) {
        sums[g] = load_depthwise_words(constants);
    }
#pragma GCC unroll 6
    for (size_t pair = 0; pair < pairs; pair++) {
        const depthwise_vector weights =
            load_depthwise_words(constants + (1 + pair) * DEPTHWISE_LANES);
        const size_t offset = offsets[pair] + element;
#pragma GCC unroll 4
        for (size_t g = 0; g < QX_GROUPS_AT_ONCE; g++) {
            sums[g] = add_depthwise_pairs(sums[g], load_depthwise_words(from[g] + offset), weights);
        }
    }
}

QX_SPECIALIZED void sum_depthwise_groups(qx_finish_form form, size_t element_bytes, size_t pairs,
                                         const qx_sum_format *format, const qx_sum_area *area)
{
    const depthwise_bounds bounds = depthwise_bounds_of(&format->finisher);
    for (qx_group_cursor cursor = qx_first_group(area); cursor.rows_left != 0;) {
        const int32_t *from[QX_GROUPS_AT_ONCE];
        uint8_t *to[QX_GROUPS_AT_ONCE];
#pragma GCC unroll 4
        for (size_t g = 0; g < QX_GROUPS_AT_ONCE; g++) {
            from[g] = area->staged + cursor.from;
            to[g] = area->to + cursor.to;
            qx_next_group(&cursor, format, area, element_bytes);
        }
        const int32_t *block = format->blocks;
        for (size_t element = 0; element < format->group; element += DEPTHWISE_LANES) {
            depthwise_vector sums[QX_GROUPS_AT_ONCE];
            sum_depthwise_vectors(pairs, format->offsets, from,
                                  block + QX_FINISH_WORDS(DEPTHWISE_LANES), element, sums);
#pragma GCC unroll 4
            for (size_t g = 0; g < QX_GROUPS_AT_ONCE; g++) {
                sums[g] = scale_depthwise_sums(form, sums[g], block);
            }
            store_depthwise_groups(form, element_bytes, &bounds, sums, to, element * element_bytes);
            block += (QX_FINISH_ROWS + 1 + pairs) * DEPTHWISE_LANES;
        }
    }
}

// Byte outputs have an unrolled loop for a 3x3 filter's six pairs.
QX_SPECIALIZED void sum_depthwise_to_bytes(qx_finish_form form, const qx_sum_format *format,
                                           const qx_sum_area *area)
{
    if (format->pairs == 6) {
        sum_depthwise_groups(form, 1, 6, format, area);
    } else {
        sum_depthwise_groups(form, 1, format->pairs, format, area);
    }
}

static void sum_depthwise_tile(const qx_sum_format *format, const qx_sum_area *area)
{
    if (format->form == QX_FORM_RAW) {
        sum_depthwise_groups(QX_FORM_RAW, sizeof(int32_t), format->pairs, format, area);
    } else if (format->finisher.type == QX_I16 && format->form == QX_FORM_FLOOR) {
        sum_depthwise_groups(QX_FORM_FLOOR, sizeof(int16_t), format->pairs, format, area);
    } else if (format->finisher.type == QX_I16) {
        sum_depthwise_groups(QX_FORM_GENERAL, sizeof(int16_t), format->pairs, format, area);
    } else if (format->form == QX_FORM_FLOOR) {
        sum_depthwise_to_bytes(QX_FORM_FLOOR, format, area);
    } else if (format->form == QX_FORM_MIRRORED) {
        sum_depthwise_to_bytes(QX_FORM_MIRRORED, format, area);
    } else if (format->form == QX_FORM_F32) {
        sum_depthwise_to_bytes(QX_FORM_F32, format, area);
    } else {
        sum_depthwise_to_bytes(QX_FORM_GENERAL, format, area);
    }
}

static const qx_depthwise_kernels depthwise_kernels = {DEPTHWISE_LANES, sum_depthwise_tile};
