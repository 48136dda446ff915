// What quantizing a tensor lost.
#include "loss.h"

#include <inttypes.h>
#include <math.h>

#include "core/checks.h"
#include "ref/steps.h"
#include "vectors/floats.h"

typedef struct loss {
    size_t clamped;
    size_t nans;
    size_t finite;
    double largest;
    double largest_steps;
    double squares;
} loss;

static loss measure(const qx_tensor *values, const qx_tensor *codes, const ref_steps *steps,
                    ref_range range)
{
    const qx_quantization *encoding = &codes->quantization;
    const qx_layout layout = qx_layout_of(codes, encoding->per_channel, encoding->axis);
    const size_t count = qx_elements_of(values);
    loss lost = {0};
    for (size_t i = 0; i < count; i++) {
        const size_t channel = steps->index(&layout, i);
        const double value = ((const float *)values->data)[i];
        const double scale = encoding->scales[channel];
        const int32_t zero_point = qx_zero_point_of(codes, channel);
        const double unclamped =
            steps->offset(steps->round(steps->quotient(value, scale)), zero_point);
        // The ends of i64 round to ±2^63 as doubles, so they are compared from outside.
        lost.clamped += unclamped >= (double)range.max + 1 || unclamped < (double)range.min ||
                        (unclamped == -0x1p63 && range.min != INT64_MIN);
        lost.nans += isnan(value) != 0;
        if (isfinite(value)) {
            const double code = (double)qx_load_element(codes->type, codes->data, i);
            const double error = fabs((code - zero_point) * scale - value);
            lost.finite++;
            lost.largest = fmax(lost.largest, error);
            lost.largest_steps = fmax(lost.largest_steps, error / scale);
            lost.squares += error * error;
        }
    }
    return lost;
}

static void print_encoding(FILE *stream, const qx_tensor *codes)
{
    const qx_quantization *encoding = &codes->quantization;
    if (!encoding->per_channel) {
        fprintf(stream, "scale %s, zero point %" PRId32 "\n", spell_f32(encoding->scales[0]).text,
                qx_zero_point_of(codes, 0));
        return;
    }
    fprintf(stream, "%zu channels on axis %" PRId32, encoding->count, encoding->axis);
    float least = INFINITY;
    float most = 0;
    for (size_t i = 0; i < encoding->count; i++) {
        least = fminf(least, encoding->scales[i]);
        most = fmaxf(most, encoding->scales[i]);
    }
    if (encoding->count != 0) {
        fprintf(stream, ", scales %s to %s", spell_f32(least).text, spell_f32(most).text);
    }
    fputc('\n', stream);
}

void print_loss(FILE *stream, const qx_tensor *values, const qx_tensor *codes, qx_profile profile,
                bool narrow)
{
    const loss lost =
        measure(values, codes, ref_steps_of(profile), ref_range_of(codes->type, narrow));
    print_encoding(stream, codes);
    fprintf(stream, "error: largest %.6g (%.3g steps), root mean square %.6g\n", lost.largest,
            lost.largest_steps, lost.finite != 0 ? sqrt(lost.squares / (double)lost.finite) : 0);
    fprintf(stream, "clamped: %zu of %zu values\n", lost.clamped, qx_elements_of(values));
    if (lost.finite != qx_elements_of(values)) {
        fprintf(stream, "not finite, and left out of the error: %zu NaN, %zu infinite\n", lost.nans,
                qx_elements_of(values) - lost.finite - lost.nans);
    }
}
