// Looks for a plane that rounds to the same codes as an i8 add or sub, on every pair of inputs.
//
// Heights are in units of 2^-bits of a code, and a step of the rescaled operands is at most 2^12 of
// those. The three roundings before the last then move a sum by under 2^14, and slopes that are off
// by 8 move it by 2^12. So with a bias within 2^15 of the true one, only pairs within 2^16 of a
// rounding boundary can go wrong. Each of those is computed, and narrows the biases that will do.
#include <string.h>

#include "avx2.h"

// Proving a plane mostly takes microseconds, which a smaller layer is slow to win back.
#define PLANE_LEAST_CODES 256

#define PLANE_LOW_BITS ((QX_PLANE_DIGITS - 1) * QX_PLANE_DIGIT_BITS)
#define PLANE_SLOPE_LIMIT (INT64_C(1) << (QX_PLANE_DIGITS * QX_PLANE_DIGIT_BITS))
#define PLANE_STEP_BITS 12
#define PLANE_BIAS_PLAY (1 << 15)
#define PLANE_MARGIN (UINT32_C(1) << 16)
#define PLANE_BIN_BITS 7 // leaves each bin at least two margins wide
#define PLANE_BINS (1U << PLANE_BIN_BITS)

typedef struct plane_trial {
    int32_t bits;
    int64_t slopes[2];
    int64_t least_bias;
    int64_t most_bias;
} plane_trial;

int64_t qx_x86_sum_slope(const qx_binary *how, size_t operand, int32_t bits)
{
    const qx_pair pair = how->pairs[operand];
    const int32_t dropped = 62 - 20 - bits - pair.shift - how->rule.pair.shift;
    const int64_t product = (int64_t)pair.multiplier * how->rule.pair.multiplier;
    return dropped > 62 ? 0 : ((product >> (dropped - 1)) + 1) >> 1;
}

// y is complemented for sub.
static void narrow_biases(const qx_binary *how, int32_t x, int32_t y, plane_trial *trial)
{
    const qx_code_rule *rule = &how->rule;
    const int32_t code = qx_apply_code_rule(
        rule, qx_binary_term(how, 0, x) +
                  qx_binary_term(how, 1, how->combination == QX_DIFFERENCE ? ~y : y));
    const int64_t one = INT64_C(1) << trial->bits;
    const int64_t least = (code - rule->offset) * one - trial->slopes[0] * x - trial->slopes[1] * y;
    if (code > rule->min && least > trial->least_bias) {
        trial->least_bias = least;
    }
    if (code < rule->max && least + one - 1 < trial->most_bias) {
        trial->most_bias = least + one - 1;
    }
}

// Every y, listed by the top bits of the fraction of a code that it adds. Above INT8_MAX, a list
// ends.
typedef struct plane_bins {
    int16_t first[PLANE_BINS];
    int16_t next[256];
} plane_bins;

static uint32_t plane_bin_of(const plane_trial *trial, uint32_t height)
{
    return (height >> (trial->bits - PLANE_BIN_BITS)) % PLANE_BINS;
}

static void fill_plane_bins(const plane_trial *trial, plane_bins *bins)
{
    memset(bins->first, 1, sizeof bins->first);
    for (int16_t y = INT8_MIN; y <= INT8_MAX; y++) {
        int16_t *first = &bins->first[plane_bin_of(trial, (uint32_t)(trial->slopes[1] * y))];
        bins->next[(uint8_t)y] = *first;
        *first = y;
    }
}

static bool find_bias(const qx_binary *how, plane_trial *trial)
{
    const int64_t *slopes = trial->slopes;
    const int32_t y_offset =
        how->combination == QX_DIFFERENCE ? 1 - how->offsets[1] : how->offsets[1];
    const int64_t bias =
        slopes[0] * how->offsets[0] + slopes[1] * y_offset + (INT64_C(1) << (trial->bits - 1));
    const uint32_t fraction = (UINT32_C(1) << trial->bits) - 1;
    trial->least_bias = bias - PLANE_BIAS_PLAY;
    trial->most_bias = bias + PLANE_BIAS_PLAY;
    plane_bins bins;
    fill_plane_bins(trial, &bins);
    for (int32_t x = INT8_MIN; x <= INT8_MAX && trial->least_bias <= trial->most_bias; x++) {
        const uint32_t height = (uint32_t)(bias + slopes[0] * x) + PLANE_MARGIN;
        // A y that comes near a boundary adds from -height to two margins more.
        for (uint32_t i = 0; i < 2; i++) {
            const uint32_t bin = (plane_bin_of(trial, 0 - height) + i) % PLANE_BINS;
            for (int32_t y = bins.first[bin]; y <= INT8_MAX; y = bins.next[(uint8_t)y]) {
                if (((height + (uint32_t)(slopes[1] * y)) & fraction) < 2 * PLANE_MARGIN) {
                    narrow_biases(how, x, y, trial);
                }
            }
        }
    }
    return trial->least_bias <= trial->most_bias;
}

static qx_sum_plane plane_in_digits(const plane_trial *trial, int32_t output_offset)
{
    const int64_t bias = trial->least_bias & ((INT64_C(1) << trial->bits) - 1);
    qx_sum_plane plane = {.usable = true,
                          .shift = (int16_t)(trial->bits - PLANE_LOW_BITS),
                          .offset = (int16_t)((trial->least_bias >> trial->bits) + output_offset)};
    for (size_t d = 0; d < QX_PLANE_DIGITS; d++) {
        const size_t low = d * QX_PLANE_DIGIT_BITS;
        plane.slopes[d] =
            (int16_t)((trial->slopes[0] >> low & 127) | (trial->slopes[1] >> low & 127) << 8);
        plane.biases[d] = (int16_t)(bias >> low & 127);
    }
    return plane;
}

static void fit_exact_plane(const qx_binary *how, qx_sum_plane *found)
{
    // A slightly steeper plane sends ties away from zero.
    static const int8_t stretches[] = {0, 2, 1, 4, -1};
    static const int8_t tilts[] = {0, 1, -1};
    const size_t stretch_count = sizeof stretches;
    for (int32_t bits = PLANE_LOW_BITS + QX_PLANE_DIGIT_BITS; bits >= PLANE_LOW_BITS + 3; bits--) {
        if (bits + how->rule.pair.shift > PLANE_STEP_BITS) {
            continue;
        }
        const int64_t slopes[] = {qx_x86_sum_slope(how, 0, bits), qx_x86_sum_slope(how, 1, bits)};
        const size_t steep = slopes[1] > slopes[0];
        if (slopes[steep] == 0 || slopes[steep] + 8 >= PLANE_SLOPE_LIMIT) {
            continue;
        }
        for (size_t i = 0; i < stretch_count * sizeof tilts; i++) {
            const int64_t stretch = (int64_t)stretches[i % stretch_count];
            plane_trial trial = {.bits = bits};
            trial.slopes[steep] = slopes[steep] + stretch;
            trial.slopes[!steep] = slopes[!steep] + stretch * slopes[!steep] / slopes[steep] +
                                   tilts[i / stretch_count];
            if (trial.slopes[!steep] >= 0 && find_bias(how, &trial)) {
                *found = plane_in_digits(&trial, how->rule.offset);
                return;
            }
        }
        return;
    }
}

void qx_x86_fit_shortcut(const qx_binary *how, size_t count, void *shortcut)
{
    qx_sum_shortcut *found = shortcut;
    *found = (qx_sum_shortcut){0};
    if (count >= PLANE_LEAST_CODES) {
        fit_exact_plane(how, &found->plane);
    }
    if (!found->plane.usable) {
        qx_x86_fit_ties(how, &found->ties);
    }
}
