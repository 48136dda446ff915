// Setting up a context, and what conversions refuse before they write.
#include <criterion/criterion.h>
#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include <qexact/qexact.h>

static qx_context best_context(void)
{
    qx_context context;
    cr_assert(qx_context_init(&context, NULL) == QX_OK);
    return context;
}

static void never_called(void *pool, void (*task)(void *, size_t), void *work, size_t count)
{
    (void)pool, (void)task, (void)work, (void)count;
    cr_assert_fail("the pool was used");
}

Test(context, the_default_is_the_last_back_end_that_runs_here)
{
    cr_assert_str_eq(qx_backend_name(0), "scalar");
    qx_context named = {0};
    for (size_t i = 0; qx_backend_name(i) != NULL; i++) {
        if (qx_context_init(&named, qx_backend_name(i)) == QX_OK) {
            cr_assert_str_eq(qx_context_backend(&named), qx_backend_name(i));
        }
    }
    const qx_context best = best_context();
    cr_assert_str_eq(qx_context_backend(&best), qx_context_backend(&named));
}

Test(context, an_unknown_name_leaves_the_context_alone)
{
    qx_context context = {0};
    cr_assert(qx_context_init(&context, "") == QX_UNSUPPORTED);
    cr_assert(qx_context_init(&context, "scala") == QX_UNSUPPORTED);
    cr_assert(qx_context_init(&context, "scalars") == QX_UNSUPPORTED);
    cr_assert(qx_context_backend(&context) == NULL);
    cr_assert(qx_context_init(NULL, NULL) == QX_ERROR_ARGUMENT);
}

Test(context, threads_need_a_context_and_a_count)
{
    qx_context context = {0};
    cr_assert(qx_context_set_threads(&context, never_called, NULL, 2) == QX_ERROR_ARGUMENT);
    context = best_context();
    cr_assert(qx_context_set_threads(&context, never_called, NULL, 0) == QX_ERROR_ARGUMENT);
    cr_assert(qx_context_set_threads(&context, never_called, NULL, 8) == QX_OK);
    cr_assert(qx_context_set_threads(&context, NULL, NULL, 8) == QX_OK);
    static uint16_t halves[1 << 18];
    static float values[1 << 18];
    cr_assert(qx_dequantize_f16(&context, halves, 1 << 18, values) == QX_OK);
}

Test(context, a_bad_scale_or_zero_point_in_any_channel_is_refused_before_any_write)
{
    enum {
        CHANNELS = 150
    };
    const qx_context context = best_context();
    const float bad_scales[] = {0, -0.0F, -1, NAN, INFINITY};
    const float values[CHANNELS] = {0};
    const int8_t untouched[CHANNELS] = {0};
    int8_t codes[CHANNELS] = {0};
    float scales[CHANNELS];
    int32_t zero_points[CHANNELS];
    const qx_layout layout = {1, CHANNELS, 1};
    const qx_channel_encoding to = {QX_I8, scales, zero_points, false};
    for (size_t bad = 0; bad < CHANNELS; bad++) {
        for (size_t i = 0; i < CHANNELS; i++) {
            scales[i] = 0x1p-149F;
            zero_points[i] = i % 2 == 0 ? -128 : 127;
        }
        scales[bad] = bad_scales[bad % 5];
        cr_assert(qx_quantize_channels(&context, QX_PROFILE_TFLM, values, &layout, &to, codes) ==
                  QX_ERROR_SCALE);
        scales[bad] = 1;
        zero_points[bad] = bad % 2 == 0 ? -129 : 128;
        cr_assert(qx_quantize_channels(&context, QX_PROFILE_TFLM, values, &layout, &to, codes) ==
                  QX_ERROR_ZERO_POINT);
    }
    cr_assert(memcmp(codes, untouched, sizeof codes) == 0);
}

Test(context, conversions_refuse_what_they_cannot_do)
{
    const qx_context context = best_context();
    const qx_context blank = {0};
    const qx_encoding i8 = {.type = QX_I8, .scale = 1};
    const qx_layout huge = {SIZE_MAX / 4, 1, 4};
    const qx_requantizer unprepared = {0};
    float value = 1;
    int8_t code = 9;
    cr_assert(qx_quantize(&context, QX_PROFILE_EXACT, &value, 1, &i8, &code) == QX_UNSUPPORTED);
    cr_assert(qx_quantize(&blank, QX_PROFILE_TFLM, &value, 1, &i8, &code) == QX_ERROR_ARGUMENT);
    cr_assert(qx_quantize(&context, QX_PROFILE_TFLM, NULL, 1, &i8, &code) == QX_ERROR_ARGUMENT);
    cr_assert(qx_quantize(&context, QX_PROFILE_TFLM, NULL, 0, &i8, NULL) == QX_OK);
    cr_assert(qx_dequantize(&context, &code, SIZE_MAX / 4, &i8, &value) == QX_ERROR_OVERFLOW);
    cr_assert(qx_dequantize_value(128, &i8, &value) == QX_ERROR_OVERFLOW);
    cr_assert(qx_quantize_symmetric(&context, &value, &huge, QX_I8, &code, &value) ==
              QX_ERROR_OVERFLOW);
    cr_assert(qx_requantize(&context, &unprepared, &code, 1, &code) == QX_ERROR_ARGUMENT);
    cr_assert(code == 9 && value == 1);
}

Test(context, another_rounding_mode_is_refused_except_by_exact_widening)
{
    const qx_context context = best_context();
    const qx_encoding i8 = {.type = QX_I8, .scale = 1};
    const uint16_t least_half = 1;
    float value = 1;
    int8_t code = 9;
    cr_assert(fesetround(FE_DOWNWARD) == 0);
    const qx_status quantized = qx_quantize(&context, QX_PROFILE_TFLM, &value, 1, &i8, &code);
    const qx_status widened = qx_dequantize_f16(&context, &least_half, 1, &value);
    cr_assert(fesetround(FE_TONEAREST) == 0);
    cr_assert(quantized == QX_ERROR_FLOAT_MODE && code == 9);
    cr_assert(widened == QX_OK && value == 0x1p-24F);
}

Test(version, is_the_same_in_the_headers_the_library_and_the_build)
{
    char numbers[32];
    snprintf(numbers, sizeof numbers, "%d.%d.%d", QX_VERSION_MAJOR, QX_VERSION_MINOR,
             QX_VERSION_PATCH);
    cr_expect_str_eq(QX_VERSION, numbers);
    cr_expect_str_eq(qx_version(), numbers);
    cr_expect_str_eq(PROJECT_VERSION, numbers);
}
