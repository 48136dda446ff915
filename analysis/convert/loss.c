// What quantizing a tensor lost.
#include "analysis/loss.h"

#include <math.h>

#include "core/checks.h"
#include "ref/steps.h"

// Adds the `count` elements from `first`, which are all in one channel.
static loss add_run(loss lost, const qx_tensor *values, const qx_tensor *codes, size_t channel,
                    size_t first, size_t count)
{
    const double scale = codes->quantization.scales[channel];
    const int32_t zero_point = qx_zero_point_of(codes, channel);
    double largest = 0;
    for (size_t i = first; i < first + count; i++) {
        const double value = ((const float *)values->data)[i];
        if (!isfinite(value)) {
            lost.nans += isnan(value) != 0;
            continue;
        }
        const int64_t code = codes->type == QX_I8 ? ((const int8_t *)codes->data)[i]
                                                  : qx_load_element(codes->type, codes->data, i);
        const double error = fabs(((double)code - zero_point) * scale - value);
        largest = error > largest ? error : largest;
        lost.finite++;
        lost.error_squares += error * error;
        lost.value_squares += value * value;
    }
    lost.largest = fmax(lost.largest, largest);
    lost.largest_steps = fmax(lost.largest_steps, largest / scale);
    return lost;
}

loss measure_loss(const qx_tensor *values, const qx_tensor *codes)
{
    const qx_quantization *encoding = &codes->quantization;
    const qx_layout layout = qx_layout_of(codes, encoding->per_channel, encoding->axis);
    loss lost = {0};
    for (size_t run = 0; run < layout.outer * layout.channels; run++) {
        lost =
            add_run(lost, values, codes, run % layout.channels, run * layout.inner, layout.inner);
    }
    return lost;
}

double loss_root_mean_square(const loss *lost)
{
    return lost->finite != 0 ? sqrt(lost->error_squares / (double)lost->finite) : 0;
}

double loss_relative(const loss *lost)
{
    return lost->value_squares != 0 ? sqrt(lost->error_squares / lost->value_squares) : 0;
}

size_t count_clamped(const qx_tensor *values, const qx_tensor *codes, qx_profile profile,
                     bool narrow)
{
    const ref_steps *steps = ref_steps_of(profile);
    const ref_range range = ref_range_of(codes->type, narrow);
    const qx_quantization *encoding = &codes->quantization;
    const qx_layout layout = qx_layout_of(codes, encoding->per_channel, encoding->axis);
    const size_t count = qx_elements_of(values);
    size_t clamped = 0;
    for (size_t i = 0; i < count; i++) {
        const size_t channel = ref_channel_of(&layout, i);
        const double quotient =
            steps->quotient(((const float *)values->data)[i], encoding->scales[channel]);
        const double unclamped = steps->round(quotient) + qx_zero_point_of(codes, channel);
        // The ends of i64 round to ±2^63 as doubles, so they are compared from outside.
        clamped += unclamped >= (double)range.max + 1 || unclamped < (double)range.min ||
                   (unclamped == -0x1p63 && range.min != INT64_MIN);
    }
    return clamped;
}
