// What quantizing a tensor lost, in words.
#include "loss_report.h"

#include <inttypes.h>
#include <math.h>

#include "core/checks.h"
#include "formats/floats.h"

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
    const loss lost = measure_loss(values, codes);
    const size_t clamped = count_clamped(values, codes, profile, narrow);
    print_encoding(stream, codes);
    fprintf(stream, "error: largest %.6g (%.3g steps), root mean square %.6g\n", lost.largest,
            lost.largest_steps, loss_root_mean_square(&lost));
    fprintf(stream, "clamped: %zu of %zu values\n", clamped, qx_elements_of(values));
    if (lost.finite != qx_elements_of(values)) {
        fprintf(stream, "not finite, and left out of the error: %zu NaN, %zu infinite\n", lost.nans,
                qx_elements_of(values) - lost.finite - lost.nans);
    }
}
