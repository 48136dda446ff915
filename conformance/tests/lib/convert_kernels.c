// Every back end, alone and on threads, against the one-value functions, in fenced buffers.
#include <criterion/criterion.h>
#include <math.h>

#include <qexact/qexact.h>

#include "core/elements.h"
#include "fenced.h"

static const qx_type code_types[] = {QX_I4, QX_I8, QX_U8, QX_I16, QX_I32, QX_I64};
static const qx_profile profiles[] = {QX_PROFILE_TFLM, QX_PROFILE_XNNPACK, QX_PROFILE_ONNX,
                                      QX_PROFILE_POD};

static qx_context contexts[8];
static size_t context_count;
static size_t pool_calls;

static void open_contexts(void)
{
    for (size_t i = 0; qx_backend_name(i) != NULL; i++) {
        context_count += qx_context_init(&contexts[context_count], qx_backend_name(i)) == QX_OK;
    }
    cr_assert(context_count > 0);
}

static void use_threads(size_t threads)
{
    for (size_t i = 0; i < context_count; i++) {
        cr_assert(qx_context_set_threads(&contexts[i], thread_for_each, &pool_calls, threads) ==
                  QX_OK);
    }
}

TestSuite(kernels, .init = open_contexts);

static float draw_scale(void)
{
    const uint32_t kind = draw() % 16;
    if (kind < 2) {
        return qx_f32_of_bits(1 + draw() % (kind == 0 ? 0x7f7fffff : 0x1000000));
    }
    return ldexpf(kind < 5 ? 1 : 1 + (float)draw() * 0x1p-32F, (int)(draw() % 12) - 10);
}

static int32_t draw_zero_point(qx_type type)
{
    if (qx_type_in(type, QX_WIDE_TYPES)) {
        return 0;
    }
    return (int32_t)qx_type_min(type) + (int32_t)(draw() % (1U << qx_type_bits(type)));
}

// Ties and their neighbours; one value in `rarity` is anything at all.
static float draw_value(qx_type type, float scale, uint32_t rarity)
{
    static const float extremes[] = {NAN, -NAN, INFINITY, -INFINITY, 0, -0.0F, 3e38F, -3e38F};
    static const float quotients[] = {0x1p31F, -0x1p31F, 0x1p63F, -0x1p63F, 0x1.000002p23F, -16384};
    if (draw() % rarity == 0) {
        const float choices[] = {extremes[draw() % LENGTH(extremes)], qx_f32_of_bits(draw()),
                                 quotients[draw() % LENGTH(quotients)] * scale};
        return choices[draw() % LENGTH(choices)];
    }
    const uint32_t reach = qx_type_bits(type) > 8 ? 1U << 18 : 4U << qx_type_bits(type);
    const float halves = (float)(draw() % reach) - (float)reach / 2;
    return qx_f32_of_bits(qx_bits_of_f32(halves * 0.5F * scale) + draw() % 3 - 1);
}

typedef struct sample {
    qx_layout layout;
    size_t count;
    qx_channel_encoding encoding;
    fenced scales;
    fenced zero_points;
    fenced values;
} sample;

static qx_encoding encoding_at(const sample *s, size_t element)
{
    const size_t channel = element / s->layout.inner % s->layout.channels;
    const int32_t *zero_points = s->encoding.zero_points;
    return (qx_encoding){s->encoding.type, s->encoding.scales[channel],
                         zero_points != NULL ? zero_points[channel] : 0, s->encoding.narrow};
}

static sample draw_sample(qx_layout layout, qx_type type)
{
    sample s = {.layout = layout,
                .count = layout.outer * layout.channels * layout.inner,
                .scales = fence(QX_F32, layout.channels),
                .zero_points = fence(QX_I32, layout.channels)};
    s.values = fence(QX_F32, s.count);
    for (size_t channel = 0; channel < layout.channels; channel++) {
        // One scale for a very long buffer should be one that takes the fast paths.
        ((float *)s.scales.data)[channel] = layout.inner > 1000000 ? 0.1F : draw_scale();
        ((int32_t *)s.zero_points.data)[channel] = draw_zero_point(type);
    }
    s.encoding = (qx_channel_encoding){
        type, s.scales.data, draw() % 4 != 0 ? s.zero_points.data : NULL, draw() % 3 == 0};
    const uint32_t rarity = draw() % 3 == 0 && s.count < 1000000 ? 8 : (uint32_t)s.count / 16 + 300;
    for (size_t i = 0; i < s.count; i++) {
        ((float *)s.values.data)[i] = draw_value(type, encoding_at(&s, i).scale, rarity);
    }
    return s;
}

static fenced quantize_one_by_one(const sample *s, qx_profile profile)
{
    const fenced codes = fence(s->encoding.type, s->count);
    memset(codes.data, 0, codes.bytes);
    size_t refused = 0;
    for (size_t i = 0; i < s->count; i++) {
        const qx_encoding to = encoding_at(s, i);
        int64_t code = 0;
        refused += qx_quantize_value(profile, ((float *)s->values.data)[i], &to, &code) != QX_OK;
        qx_store_element(to.type, codes.data, i, code);
    }
    cr_assert(refused == 0);
    return codes;
}

static void check_dequantize(const sample *s, fenced codes)
{
    const fenced want = fence(QX_F32, s->count);
    for (size_t i = 0; i < s->count; i++) {
        const qx_encoding from = encoding_at(s, i);
        const int64_t code = qx_load_element(from.type, codes.data, i);
        ((float *)want.data)[i] = (float)(code - from.zero_point) * from.scale;
    }
    const qx_encoding first = encoding_at(s, 0);
    for (const qx_context *c = contexts; c < contexts + context_count; c++) {
        const fenced got = fence(QX_F32, s->count);
        const qx_status status =
            s->layout.channels == 1
                ? qx_dequantize(c, codes.data, s->count, &first, got.data)
                : qx_dequantize_channels(c, codes.data, &s->layout, &s->encoding, got.data);
        expect_output(c, "dequantize", status, got, want);
    }
    release(want);
}

static void check_quantize_and_back(const sample *s, qx_profile profile)
{
    const fenced want = quantize_one_by_one(s, profile);
    const qx_encoding first = encoding_at(s, 0);
    const float *values = s->values.data;
    for (const qx_context *c = contexts; c < contexts + context_count; c++) {
        const fenced got = fence(first.type, s->count);
        const qx_status status =
            s->layout.channels == 1
                ? qx_quantize(c, profile, values, s->count, &first, got.data)
                : qx_quantize_channels(c, profile, values, &s->layout, &s->encoding, got.data);
        expect_output(c, "quantize", status, got, want);
    }
    check_dequantize(s, want);
    release(want);
}

// Replaces the sample's encoding with the one that it should be given.
static void check_symmetric(sample *s)
{
    const qx_type type = s->encoding.type;
    float *scales = s->scales.data;
    s->encoding = (qx_channel_encoding){type == QX_U8 ? QX_I8 : type, scales, NULL, true};
    memset(scales, 0, s->scales.bytes);
    for (size_t i = 0; i < s->count; i++) {
        const float magnitude = fabsf(((float *)s->values.data)[i]);
        float *largest = &scales[i / s->layout.inner % s->layout.channels];
        *largest = isfinite(magnitude) && magnitude > *largest ? magnitude : *largest;
    }
    for (size_t channel = 0; channel < s->layout.channels; channel++) {
        const float scale = scales[channel] / (float)qx_type_max(s->encoding.type);
        scales[channel] = scale == 0 ? 1 : scale;
    }
    const fenced want = quantize_one_by_one(s, QX_PROFILE_TFLM);
    for (const qx_context *c = contexts; c < contexts + context_count; c++) {
        const fenced codes = fence(type, s->count);
        const fenced chosen = fence(QX_F32, s->layout.channels);
        const qx_status status =
            qx_quantize_symmetric(c, s->values.data, &s->layout, type, codes.data, chosen.data);
        expect_output(c, "symmetric scales", status, chosen, s->scales);
        expect_output(c, "symmetric codes", status, codes, want);
    }
    release(want);
}

static void check_layout(qx_layout layout, qx_type type, qx_profile profile)
{
    sample s = draw_sample(layout, type);
    check_quantize_and_back(&s, profile);
    if (qx_type_in(type, QX_SMALL_TYPES) && s.count < 1000000) {
        check_symmetric(&s);
    }
    release(s.scales);
    release(s.zero_points);
    release(s.values);
}

static void check_layout_in_every_type(qx_layout layout)
{
    for (size_t i = 0; i < LENGTH(code_types); i++) {
        check_layout(layout, code_types[i], profiles[draw() % LENGTH(profiles)]);
    }
}

static fenced draw_codes(qx_type type, size_t count)
{
    const fenced codes = fence(type, count);
    for (size_t i = 0; i < count; i++) {
        const int32_t word =
            type == QX_I32 ? (int32_t)draw() >> draw() % 32 : (int32_t)(draw() >> 8);
        qx_store_element(type, codes.data, i, i % 61 == 7 ? qx_type_min(type) : word);
    }
    return codes;
}

static void check_requantize(qx_profile profile, qx_type input, qx_type output, size_t count)
{
    const int reach = profile == QX_PROFILE_XNNPACK || draw() % 2 == 0 ? 7 : 36;
    const float significand = draw() % 4 == 0 ? 1 : 1 + (float)draw() * 0x1p-32F;
    const float ratio = ldexpf(significand, (int)(draw() % (2 * reach + 1)) - reach - 1);
    const qx_encoding from = {input, ratio * 0.3F, draw_zero_point(input), false};
    const qx_encoding to = {output, 0.3F, draw_zero_point(output), false};
    qx_requantizer requantizer;
    cr_assert(qx_requantize_prepare(profile, &from, &to, &requantizer) == QX_OK);
    const fenced codes = draw_codes(input, count);
    const fenced want = fence(output, count);
    cr_assert(qx_requantize(contexts, &requantizer, codes.data, count, want.data) == QX_OK);
    for (const qx_context *c = contexts; c < contexts + context_count; c++) {
        const fenced got = fence(output, count);
        expect_output(c, "requantize", qx_requantize(c, &requantizer, codes.data, count, got.data),
                      got, want);
    }
    release(codes);
    release(want);
}

static qx_status widen(const qx_context *context, qx_type type, fenced input, size_t count,
                       fenced output)
{
    if (type == QX_I8) {
        return qx_dequantize_f64_scale(context, input.data, count, 0.1, -7, output.data);
    }
    return (type == QX_F16 ? qx_dequantize_f16 : qx_dequantize_bf16)(context, input.data, count,
                                                                     output.data);
}

static void check_widening(qx_type type, size_t count)
{
    const fenced input = fence(type, count);
    for (size_t i = 0; i < count; i++) {
        qx_store_element(type, input.data, i, (int64_t)((i + count) * 40503 % 65536));
    }
    const fenced want = fence(QX_F32, count);
    qx_context scalar;
    cr_assert(qx_context_init(&scalar, "scalar") == QX_OK);
    cr_assert(widen(&scalar, type, input, count, want) == QX_OK);
    for (const qx_context *c = contexts; c < contexts + context_count; c++) {
        const fenced got = fence(QX_F32, count);
        expect_output(c, qx_type_name(type), widen(c, type, input, count, got), got, want);
    }
    release(input);
    release(want);
}

static void check_every_widening(size_t count)
{
    check_widening(QX_F16, count);
    check_widening(QX_BF16, count);
    check_widening(QX_I8, count);
}

Test(kernels, every_tail_length_gives_the_same_bits)
{
    for (size_t count = 1; count <= 200; count++) {
        check_layout_in_every_type((qx_layout){1, 1, count});
        check_every_widening(count);
        check_requantize(QX_PROFILE_TFLM, QX_I8, QX_I8, count);
    }
}

Test(kernels, a_nan_or_an_overflow_anywhere_in_a_long_run_is_noticed)
{
    for (size_t i = 0; i < 200; i++) {
        const size_t count = 1024 * (1 + i % 6) + draw() % 130;
        check_layout((qx_layout){1, 1, count}, i % 4 < 2 ? QX_I8 : QX_U8, profiles[i / 4 % 4]);
    }
}

Test(kernels, every_inner_size_gives_the_same_bits)
{
    for (size_t inner = 1; inner <= 270; inner += inner < 70 ? 1 : 31) {
        check_layout_in_every_type((qx_layout){1, 9 + 1500 / inner, inner});
        check_layout_in_every_type((qx_layout){3, 2 + 1100 / inner, inner});
        check_layout_in_every_type((qx_layout){2 + 900 / inner, 2 + draw() % 4, inner});
    }
}

Test(kernels, every_half_float_widens_the_same)
{
    check_every_widening(65536);
}

Test(kernels, every_pair_of_types_requantizes_the_same_at_any_ratio)
{
    for (size_t i = 0; i < 3200; i++) {
        check_requantize(i / 16 % 2 == 0 ? QX_PROFILE_TFLM : QX_PROFILE_TFLM_SINGLE,
                         code_types[1 + i % 4], code_types[1 + i / 4 % 4], 600 + i % 67);
    }
    for (size_t i = 0; i < 200; i++) {
        check_requantize(QX_PROFILE_XNNPACK, code_types[1 + i % 2], code_types[1 + i % 2], 1000);
    }
}

Test(kernels, buffers_that_bypass_the_cache_give_the_same_bits)
{
    const size_t count = (3 << 20) + 77;
    check_layout((qx_layout){1, 1, count}, QX_I8, QX_PROFILE_TFLM);
    check_layout((qx_layout){1, 1, count}, QX_U8, QX_PROFILE_XNNPACK);
    check_layout((qx_layout){1, 1, (14 << 20) / 5}, QX_I8, QX_PROFILE_ONNX);
    check_layout((qx_layout){1, 1, count}, QX_I16, QX_PROFILE_TFLM);
    // Half bytes reach the threshold later.
    check_layout((qx_layout){1, 1, (4 << 20) + 77}, QX_I4, QX_PROFILE_TFLM);
    check_layout((qx_layout){1, 1, (4 << 20) + 78}, QX_I4, QX_PROFILE_TFLM);
    check_widening(QX_F16, count);
    check_requantize(QX_PROFILE_XNNPACK, QX_I8, QX_I8, (7 << 20) + 333);
    check_requantize(QX_PROFILE_XNNPACK, QX_U8, QX_U8, 7 << 20);
}

Test(kernels, threads_give_the_same_bits)
{
    static const qx_layout layouts[] = {{1, 1, 200003}, {1, 3, 66667}, {1, 199, 1005},
                                        {1, 66667, 3},  {66667, 3, 1}, {3, 22223, 3},
                                        {7, 5, 5717},   {2, 333, 301}, {667, 301, 1}};
    use_threads(3);
    for (size_t i = 0; i < LENGTH(layouts); i++) {
        const size_t calls_before = pool_calls;
        check_layout(layouts[i], QX_I4, QX_PROFILE_TFLM);
        check_layout(layouts[i], QX_I8, profiles[i % LENGTH(profiles)]);
        cr_assert(pool_calls > calls_before);
    }
    check_every_widening(200003);
}

Test(kernels, small_calls_stay_on_the_calling_thread)
{
    use_threads(4);
    check_layout_in_every_type((qx_layout){4, 32, 32});
    cr_assert(pool_calls == 0);
}
