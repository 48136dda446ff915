// Raw inputs, which state no type, and floats that an input can't hold.
#include <math.h>
#include <stdint.h>

#include "analysis/samples.h"
#include "command.h"
#include "models.h"

#define RUN "qx run " SAMPLE_MODEL " --input "
#define ELEMENTS ((size_t)768)
#define MOST_SAMPLES ((size_t)1000)

TestSuite(raw_inputs, .init = enter_scratch, .fini = leave_scratch);

// In [0, 1).
static double draw(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return ldexp((double)(*state >> 11), -53);
}

enum {
    UNIT,
    PIXELS,
    SIGNED,
    TINY,
    HUGE_VALUES,
    WIDE,
    MOSTLY_ZERO,
    ALL_ZERO,
    CONSTANT,
    SOME_NAN,
    FLOAT_STYLES
};

static double real_of(int style, size_t i, uint64_t *state)
{
    const double unit = draw(state);
    const double values[FLOAT_STYLES] = {
        [UNIT] = unit,
        [PIXELS] = floor(unit * 256),
        [SIGNED] = 8 * unit - 4,
        [TINY] = unit * 1e-30,
        [HUGE_VALUES] = unit * 1e30,
        [WIDE] = (i % 2 == 0 ? 1 : -1) * pow(10, 20 * unit - 10),
        [MOSTLY_ZERO] = i % ELEMENTS > ELEMENTS - 4 ? unit : 0,
        [CONSTANT] = 0.262, // as f16, its two bytes are nearly the same
        [SOME_NAN] = i % 7 == 0 ? NAN : unit,
    };
    return values[style];
}

// Cut toward zero; what is too small becomes zero, and what is too large infinite.
static uint16_t f16_of(uint32_t f32)
{
    const uint32_t size = f32 & 0x7fffffff;
    const uint32_t bits = size < 0x38800000    ? 0
                          : size >= 0x47800000 ? 0x7c00
                                               : (size >> 13) - 0x1c000;
    return (uint16_t)(bits | (f32 >> 16 & 0x8000));
}

Test(raw_inputs, floats_never_run_as_several_samples_of_codes)
{
    static double f64[3 * ELEMENTS];
    static float f32[3 * ELEMENTS];
    static uint16_t f16[3 * ELEMENTS];
    static uint16_t bf16[3 * ELEMENTS];
    const struct {
        const void *data;
        size_t width;
        const char *advice;
    } files[] = {{f64, 8, "--input-type f64"},
                 {f32, 4, "--input-type f32"},
                 {f16, 2, "--input-type f16"},
                 {bf16, 2, "wider type"}};
    uint64_t state = 1;
    for (int style = 0; style < FLOAT_STYLES; style++) {
        for (size_t i = 0; i < 3 * ELEMENTS; i++) {
            f64[i] = real_of(style, i, &state);
            f32[i] = (float)f64[i];
            uint32_t bits = 0;
            memcpy(&bits, &f32[i], sizeof bits);
            f16[i] = f16_of(bits);
            bf16[i] = (uint16_t)(bits >> 16);
        }
        for (size_t i = 0; i < 8; i++) {
            write_file("x", files[i / 2].data,
                       (i % 2 == 0 ? 1 : 3) * ELEMENTS * files[i / 2].width);
            const outcome result = shell(i % 2 == 0 ? RUN "raw:x" : "cat x | " RUN "raw:-");
            cr_expect_eq(result.status, 2, "style %d, file %zu", style, i);
            expect_contains(result.err, files[i / 2].advice);
        }
    }
}

Test(raw_inputs, data_sets_of_codes_run_without_a_type)
{
    static int8_t codes[MOST_SAMPLES * ELEMENTS];
    static const size_t counts[] = {2, 3, 4, 8, MOST_SAMPLES};
    uint64_t state = 2;
    for (size_t style = 0; style < 6; style++) {
        for (size_t i = 0; i < sizeof codes; i++) {
            const double unit = draw(&state);
            const double bell = unit + draw(&state) + draw(&state) - 1.5;
            const double values[] = {
                256 * unit - 128,
                20 * bell,
                unit < 0.8 ? -128 : 60 * bell, // after a ReLU
                unit < 0.95 ? 0 : 60 * bell,
                55 + 5 * sin((double)i / 90) + 4 * (double)(i % 3) + bell, // a pale picture
                (double)(i % 256) - 128,
            };
            codes[i] = (int8_t)floor(values[style]);
        }
        for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
            write_file("x", codes, counts[i] * ELEMENTS);
            const outcome result = shell(RUN "raw:x -o y && [ $(wc -c <y) = %zu ]", counts[i] * 10);
            cr_expect_eq(result.status, 0, "style %zu, %zu samples: %s", style, counts[i],
                         result.err);
        }
    }
}

// The number of samples that the bytes give for an input of this type; 0 if its type is asked for.
static size_t samples_of(qx_type type, const void *bytes, size_t size)
{
    write_file("x", bytes, size);
    const sample_request asked = {.path = "raw:x",
                                  .input = {.type = type, .shape = {1, {ELEMENTS}}}};
    arena memory = {0};
    sample_file file;
    problem trouble;
    const bool opened = samples_open(&file, &asked, &memory, &trouble);
    cr_expect(opened || strstr(trouble.text, "--input-type") != NULL, "%s", trouble.text);
    samples_close(&file);
    arena_clear(&memory);
    return opened ? file.count : 0;
}

Test(raw_inputs, wider_floats_are_told_from_every_type_of_input)
{
    static double f64[4 * ELEMENTS];
    static float f32[4 * ELEMENTS];
    static int16_t i16[4 * ELEMENTS];
    uint64_t state = 3;
    for (int decades = 0; decades <= 60; decades += 10) {
        for (size_t i = 0; i < 4 * ELEMENTS; i++) {
            f64[i] = (2 * draw(&state) - 1) * pow(10, (draw(&state) - 0.5) * decades);
            f32[i] = (float)f64[i];
            i16[i] = (int16_t)((2 * draw(&state) - 1) * (30 + 545 * decades));
        }
        cr_expect_eq(samples_of(QX_U8, f32, sizeof f32 / 4), 0, "%d decades", decades);
        cr_expect_eq(samples_of(QX_I16, f32, sizeof f32), 0, "%d decades", decades);
        cr_expect_eq(samples_of(QX_I16, f64, sizeof f64), 0, "%d decades", decades);
        cr_expect_eq(samples_of(QX_F32, f64, sizeof f64), 0, "%d decades", decades);
        cr_expect_eq(samples_of(QX_F32, f32, sizeof f32), 4, "%d decades", decades);
        cr_expect_eq(samples_of(QX_I16, i16, sizeof i16), 4, "%d decades", decades);
    }
}

Test(raw_inputs, big_endian_floats_are_no_codes_either)
{
    static uint8_t bytes[4 * ELEMENTS];
    uint64_t state = 4;
    for (int style = 0; style < FLOAT_STYLES; style++) {
        for (size_t i = 0; i < ELEMENTS; i++) {
            const float real = (float)real_of(style, i, &state);
            uint32_t bits = 0;
            memcpy(&bits, &real, sizeof bits);
            for (size_t place = 0; place < 4; place++) {
                bytes[4 * i + place] = (uint8_t)(bits >> (24 - 8 * place));
            }
        }
        cr_expect_eq(samples_of(QX_I8, bytes, sizeof bytes), 0, "style %d", style);
    }
}

Test(raw_inputs, clamped_values_and_nans_are_counted)
{
    // The input has scale 3/255 and zero point -3, so its range is -125 to 130 steps.
    static float reals[2 * ELEMENTS] = {130.4F * 3 / 255, -125.4F * 3 / 255};
    write_file("x.f32", reals, sizeof reals);
    cr_expect_str_empty(shell(RUN "x.f32").err);
    reals[2] = 130.6F * 3 / 255;
    reals[3] = -125.6F * 3 / 255;
    reals[ELEMENTS] = INFINITY;
    reals[ELEMENTS + 1] = reals[ELEMENTS + 2] = NAN;
    write_file("x.f32", reals, sizeof reals);
    for (int threads = 1; threads <= 2; threads++) {
        const outcome result = shell(RUN "x.f32 -o y --threads %d", threads);
        cr_expect_eq(result.status, 0);
        cr_expect_str_eq(
            result.err, "qx: note: x.f32: of 1536 values, 3 clamped to the input's range, 2 NaN\n");
    }
}
