// Seeded properties of the conversions, on the reference and every back end.
#include <criterion/criterion.h>
#include <math.h>

#include "calls.h"

enum {
    COUNT = 210,
    ROUNDS = 150
};

static const qx_type small_types[] = {QX_I4, QX_I8, QX_U8, QX_I16};

// One port, profile and encoding, with rising values that reach past both ends of the codes.
typedef struct sample {
    const char *port;
    qx_profile profile;
    qx_type type;
    float scale;
    int32_t zero_point;
    qx_attrs attrs;
    float values[COUNT];
    uint64_t state;
} sample;

static void for_samples(uint64_t seed, void (*check)(sample *drawn))
{
    for (size_t p = 0; builtin_port_name(p) != NULL; p++) {
        for (uint64_t round = 0; round < ROUNDS; round++) {
            sample s = {
                .port = builtin_port_name(p), .attrs = QX_ATTRS_INIT, .state = seed << 32 | round};
            s.profile = (qx_profile)draw_between(&s.state, 0, QX_PROFILE_PYTORCH);
            s.type = small_types[draw(&s.state) % QX_COUNT_OF(small_types)];
            s.scale = draw_scale(&s.state, -40, 40);
            s.zero_point =
                (int32_t)draw_between(&s.state, qx_type_min(s.type), qx_type_max(s.type));
            // Quarter steps, so that many are ties.
            const int64_t span = 4 * (qx_type_max(s.type) - qx_type_min(s.type) + 4);
            int64_t quarters = 4 * (qx_type_min(s.type) - s.zero_point - 2);
            for (size_t i = 0; i < COUNT; i++) {
                s.values[i] = (float)quarters / 4 * s.scale;
                quarters += draw_between(&s.state, 0, 2 * span / COUNT + 1);
            }
            check(&s);
        }
    }
}

static void run(const sample *s, qx_op op, qx_tensor input, qx_tensor output)
{
    const qx_call call = call_of(op, s->profile, &s->attrs, 1, &input, 1, &output);
    cr_assert_eq(compute_on(s->port, &call), QX_OK);
}

static qx_tensor floats_at(float *values, size_t count)
{
    return list_at(QX_F32, count, values, (qx_quantization){0});
}

static qx_tensor codes_at(const sample *s, void *codes, size_t count)
{
    return list_at(
        s->type, count, codes,
        (qx_quantization){.count = 1, .scales = &s->scale, .zero_points = &s->zero_point});
}

static void check_round_trip(sample *s)
{
    int16_t codes[COUNT];
    float back[COUNT];
    run(s, QX_OP_QUANTIZE, floats_at(s->values, COUNT), codes_at(s, codes, COUNT));
    run(s, QX_OP_DEQUANTIZE, codes_at(s, codes, COUNT), floats_at(back, COUNT));
    size_t inside = 0;
    for (size_t i = 0; i < COUNT; i++) {
        const int64_t code = qx_load_element(s->type, codes, i);
        if (code > qx_type_min(s->type) && code < qx_type_max(s->type)) {
            // At most four f32 roundings lie on the way, each of a relative 2^-24.
            const double bound = s->scale / 2.0 + 0x1p-22 * (fabsf(s->values[i]) + s->scale);
            cr_assert_leq(fabs((double)back[i] - s->values[i]), bound, "%s", s->port);
            inside++;
        }
    }
    cr_assert_gt(inside, COUNT / 4);
}

Test(properties, a_round_trip_stays_within_half_a_step)
{
    for_samples(1, check_round_trip);
}

static void check_monotonic(sample *s)
{
    int16_t codes[COUNT];
    run(s, QX_OP_QUANTIZE, floats_at(s->values, COUNT), codes_at(s, codes, COUNT));
    cr_assert_eq(qx_load_element(s->type, codes, 0), qx_type_min(s->type));
    for (size_t i = 1; i < COUNT; i++) {
        cr_assert_leq(qx_load_element(s->type, codes, i - 1), qx_load_element(s->type, codes, i),
                      "%s", s->port);
    }
}

Test(properties, larger_values_never_get_smaller_codes)
{
    for_samples(2, check_monotonic);
}

static void check_negation(sample *s)
{
    s->type = s->type == QX_U8 ? QX_I8 : s->type;
    s->zero_point = 0;
    s->attrs.narrow = true;
    float negated[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        negated[i] = -s->values[i];
    }
    int16_t codes[2][COUNT];
    run(s, QX_OP_QUANTIZE, floats_at(s->values, COUNT), codes_at(s, codes[0], COUNT));
    run(s, QX_OP_QUANTIZE, floats_at(negated, COUNT), codes_at(s, codes[1], COUNT));
    for (size_t i = 0; i < COUNT; i++) {
        cr_assert_eq(qx_load_element(s->type, codes[0], i), -qx_load_element(s->type, codes[1], i),
                     "%s", s->port);
    }
}

Test(properties, symmetric_codes_change_sign_with_their_values)
{
    for_samples(3, check_negation);
}

static void check_slices(sample *s)
{
    const qx_shape shape = {4, {2, 7, 3, 5}};
    const int32_t axis = (int32_t)draw_between(&s->state, 0, 3);
    const size_t channels = shape.dims[axis];
    size_t inner = 1;
    for (size_t d = (size_t)axis + 1; d < shape.rank; d++) {
        inner *= shape.dims[d];
    }
    float scales[7];
    int32_t zero_points[7];
    for (size_t c = 0; c < channels; c++) {
        scales[c] = s->scale * draw_scale(&s->state, -1, 1);
        zero_points[c] =
            (int32_t)draw_between(&s->state, qx_type_min(s->type), qx_type_max(s->type));
    }
    int16_t whole[COUNT];
    float whole_back[COUNT];
    const qx_tensor codes = {s->type, shape, {channels, scales, zero_points, true, axis}, whole};
    run(s, QX_OP_QUANTIZE, (qx_tensor){.type = QX_F32, .shape = shape, .data = s->values}, codes);
    run(s, QX_OP_DEQUANTIZE, codes,
        (qx_tensor){.type = QX_F32, .shape = shape, .data = whole_back});

    for (size_t c = 0; c < channels; c++) {
        int16_t alone[COUNT];
        float back[COUNT];
        s->scale = scales[c];
        s->zero_point = zero_points[c];
        run(s, QX_OP_QUANTIZE, floats_at(s->values, COUNT), codes_at(s, alone, COUNT));
        run(s, QX_OP_DEQUANTIZE, codes_at(s, alone, COUNT), floats_at(back, COUNT));
        for (size_t i = 0; i < COUNT; i++) {
            if (i / inner % channels == c) {
                cr_assert_eq(qx_load_element(s->type, whole, i), qx_load_element(s->type, alone, i),
                             "%s", s->port);
                cr_assert_eq(qx_bits_of_f32(whole_back[i]), qx_bits_of_f32(back[i]), "%s", s->port);
            }
        }
    }
}

Test(properties, per_channel_equals_per_tensor_on_each_slice)
{
    for_samples(4, check_slices);
}

static void expect_library_like_reference(const qx_call *call)
{
    int32_t results[2][2] = {{0}};
    qx_status statuses[2];
    for (size_t side = 0; side < 2; side++) {
        statuses[side] = compute_on(side == 0 ? "ref" : "scalar", call);
        for (size_t i = 0; i < call->output_count; i++) {
            memcpy(&results[side][i], call->outputs[i].data, sizeof(int32_t));
        }
    }
    cr_assert_eq(statuses[0], statuses[1]);
    cr_assert_arr_eq(results[0], results[1], sizeof results[0]);
}

Test(properties, the_two_fixed_point_implementations_agree)
{
    const qx_quantization none = {0};
    uint64_t state = 5;
    for (int round = 0; round < 4000; round++) {
        const qx_profile profile = round % 2 == 0 ? QX_PROFILE_TFLM : QX_PROFILE_TFLM_SINGLE;
        const double fraction = (double)draw_between(&state, -(INT64_C(1) << 33), INT64_C(1) << 33);
        double real = ldexp(fraction, (int)draw_between(&state, -70, 2));
        int32_t pair[2];
        const qx_tensor fixed[] = {list_at(QX_I32, 1, &pair[0], none),
                                   list_at(QX_I32, 1, &pair[1], none)};
        const qx_tensor input = list_at(QX_F64, 1, &real, none);
        const qx_call fix = call_of(QX_OP_QUANTIZE_MULTIPLIER, profile, NULL, 1, &input, 2, fixed);
        expect_library_like_reference(&fix);

        const qx_type type = round % 3 == 0 ? QX_I64 : QX_I32;
        int64_t accumulator = 0;
        const int64_t bits = (int64_t)draw(&state);
        qx_store_element(type, &accumulator, 0, bits >> draw_between(&state, 0, 63));
        int32_t product = 0;
        const qx_tensor operands[] = {list_at(type, 1, &accumulator, none), fixed[0], fixed[1]};
        const qx_tensor output = list_at(QX_I32, 1, &product, none);
        const qx_call rescale = call_of(QX_OP_RESCALE, profile, NULL, 3, operands, 1, &output);
        expect_library_like_reference(&rescale);
    }
}
