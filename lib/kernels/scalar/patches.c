// The portable kernels of pooling and mean.
#include "kernels/patches.h"
#include "kernels/inlining.h"

QX_SPECIALIZED int64_t fold_taps(size_t width, bool sums, const qx_patches *patches,
                                 const char *corner)
{
    int64_t sum = 0;
    int32_t largest = INT16_MIN;
    for (size_t row = 0; row < patches->rows; row++) {
        const char *taps = corner + row * patches->row_bytes;
        for (size_t column = 0; column < patches->columns; column++) {
            const int32_t code = qx_code_at(width, taps + column * patches->column_bytes, 0);
            sum += code;
            largest = code > largest ? code : largest;
        }
    }
    return sums ? sum : largest;
}

int64_t qx_sum_of_taps(const qx_patches *patches, const char *corner)
{
    return patches->width == 1 ? fold_taps(1, true, patches, corner)
                               : fold_taps(2, true, patches, corner);
}

void qx_scalar_sum_patches(const qx_patches *patches, uint32_t bias, const qx_code_rule *rule,
                           void *output)
{
    for (size_t p = 0; p < patches->count; p++) {
        const char *corner = patches->first + p * patches->patch_bytes;
        for (size_t c = 0; c < patches->channels; c++, corner += patches->width) {
            const uint32_t sum = bias + (uint32_t)qx_sum_of_taps(patches, corner);
            qx_set_code(patches->width, output, p * patches->channels + c,
                        qx_apply_code_rule(rule, (int32_t)sum));
        }
    }
}

void qx_scalar_max_patches(const qx_patches *patches, const qx_code_rule *rule, void *output)
{
    for (size_t p = 0; p < patches->count; p++) {
        const char *corner = patches->first + p * patches->patch_bytes;
        for (size_t c = 0; c < patches->channels; c++, corner += patches->width) {
            const int64_t largest = patches->width == 1 ? fold_taps(1, false, patches, corner)
                                                        : fold_taps(2, false, patches, corner);
            qx_set_code(patches->width, output, p * patches->channels + c,
                        qx_clamp_i32((int32_t)largest, rule->min, rule->max));
        }
    }
}
