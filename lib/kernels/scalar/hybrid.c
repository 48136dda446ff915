// Portable kernels for the float steps of the hybrid fully_connected.
#include "kernels/hybrid.h"

#include "core/elements.h"

float qx_scalar_hybrid_peak(const float *values, size_t count)
{
    uint32_t largest = 0; // magnitudes are ordered as their bits are
    for (size_t i = 0; i < count; i++) {
        const uint32_t bits = qx_bits_of_f32(values[i]) & INT32_MAX;
        largest = bits > largest && !qx_is_nan(QX_F32, bits) ? bits : largest;
    }
    return qx_f32_of_bits(largest);
}

void qx_scalar_hybrid_finish(const qx_hybrid_channels *channels, float unit, void *row)
{
    for (size_t c = 0; c < channels->count; c++) {
        char *element = (char *)row + c * sizeof(float);
        int32_t sum = 0;
        memcpy(&sum, element, sizeof sum);
        // Volatile, so that no compiler fuses it with the addition.
        const volatile float product = (float)sum * (unit * channels->scales[c]);
        const float value = channels->biases[c] + product;
        const uint32_t limited = qx_bits_of_f32(value < channels->min   ? channels->min
                                                : value > channels->max ? channels->max
                                                                        : value);
        const uint32_t bits = qx_is_nan(QX_F32, limited) ? QX_HYBRID_NAN_BITS : limited;
        memcpy(element, &bits, sizeof bits);
    }
}
