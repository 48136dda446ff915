// qx sweep, on parts of the large domains and on whole small ones.
#include "command.h"

#define FRAGILE " qx sweep --scale 1 --port " BUILD_DIR "/conformance/tests/libfragile-port.so"
#define AROUND_ONE " --range 0x3f7f0000:0x3f80ffff"
#define AROUND_INFINITY " --range 0x7f7ffffe:0x7f800009"

TestSuite(sweep, .init = enter_scratch, .fini = leave_scratch);

// The port `ref` evaluates each input, so this checks the shortcut to the expected values.
Test(sweep, the_expected_values_are_those_of_the_reference)
{
    static const char *const subjects[] = {
        "--scale 0.001 --type i16",
        "--scale 0.2857 --type i4 --zero-point -1 --narrow --profile onnx",
        "--scale 1e-6 --type i32",
        "--scale 1e-9 --type i64",
        "--scale 1e-42 --type u8 --zero-point 7 --profile pod",
        "--op rescale --multiplier 1518500250 --shift -7",
        "--op rescale --multiplier -2147483648 --shift 1",
        "--op rescale --multiplier 1073741825 --shift 2 --profile tflm-single",
    };
    static const unsigned centres[] = {0x3f800000, 0x40000000, 0x7f800000, 0x80000000, 0xbf800000};
    for (size_t i = 0; i < sizeof subjects / sizeof *subjects; i++) {
        for (size_t n = 0; n < sizeof centres / sizeof *centres; n++) {
            const outcome run = shell("qx sweep --port ref %s --range %u:%u", subjects[i],
                                      centres[n] - 20001, centres[n] + 19998);
            cr_assert_eq(run.status, 0, "%s: %s%s", subjects[i], run.out, run.err);
            expect_contains(run.out, "\n40000 passed, 0 failed, 0 skipped\n");
        }
    }
}

Test(sweep, small_domains_are_tried_whole)
{
    static const char *const runs[][2] = {
        {"dequantize --type i4 --scale 0.3", "\n16 passed"},
        {"dequantize --type f16", "\n65536 passed"},
        {"dequantize --type bf16", "\n65536 passed"},
        {"requantize --type i16 --scale 0.3 --output-type u8 --output-scale 7", "\n65536 passed"},
        {"logistic --scale 0.05", "\n256 passed"},
        {"tanh --scale 0.05 --zero-point 3", "\n256 passed"},
        {"sub --scale 0.02 --scale2 0.03 --output-scale 0.04", "\n65536 passed"},
        {"mul --scale 0.02 --scale2 0.03 --output-scale 0.04", "\n65536 passed"},
    };
    for (size_t i = 0; i < sizeof runs / sizeof *runs; i++) {
        const outcome run = shell("qx sweep --op %s", runs[i][0]);
        cr_assert_eq(run.status, 0, "%s: %s%s", runs[i][0], run.out, run.err);
        expect_contains(run.out, runs[i][1]);
    }
}

// Of these floats, only 2.5 is a tie.
Test(sweep, one_wrong_input_among_millions_is_found_and_explained)
{
    const outcome run =
        shell("qx sweep --port wrong:ties-to-even --scale 1 --range 0x40100000:0x402fffff");
    cr_assert_eq(run.status, 1);
    expect_contains(run.out, "input 2.5 (0x40200000): want 3, got 2\n");
    expect_contains(run.out, "Every output matches profile onnx.");
    expect_contains(run.out, "\n2097151 passed, 1 failed, 0 skipped\n");
}

// 2^31 is 0x4f000000, the first quotient that a cast can't hold.
Test(sweep, project_rules_begin_at_the_very_input)
{
    expect_contains(expect_success("qx sweep --scale 1 --range 0x4eff0000:0x4f000002"),
                    ": 3 agree, 0 don't");
}

Test(sweep, project_rules_bind_another_port_only_under_strict)
{
    const char *out = expect_success("FAULT=exit-at-nan" FRAGILE " --range 0x7fffff00:0x800000ff");
    expect_contains(out, "\n256 passed, 0 failed, 256 skipped\n");
    const outcome strict = shell("FAULT=exit-at-nan" FRAGILE AROUND_INFINITY " --strict");
    cr_assert_eq(strict.status, 1);
    expect_contains(strict.out, "\n3 passed, 9 failed, 0 skipped\n");
}

Test(sweep, a_port_that_breaks_down_or_writes_nothing_fails)
{
    static const char *const faults[][2] = {
        {"exit", "exited with status 3, within --range 0x3f800000:0x3f801fff"},
        {"hang --timeout 1", "no answer within 1 s"},
        {"idle", "FAIL 8192 of 131072 inputs"},
        {"refuse", "got error scale"},
    };
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        const int name = (int)strcspn(faults[i][0], " ");
        const outcome run =
            shell("FAULT=%.*s" FRAGILE AROUND_ONE "%s", name, faults[i][0], faults[i][0] + name);
        cr_assert_eq(run.status, 1);
        expect_contains(run.out, faults[i][1]);
    }
}

Test(sweep, a_port_that_isnt_thread_safe_gets_one_thread)
{
    expect_success(FRAGILE " --threads 4 --range 0x3f000000:0x3f0fffff");
}

Test(sweep, bad_requests_are_refused)
{
    expect_refusal("qx sweep", "--scale");
    expect_refusal("qx sweep --scale 1 --shift 3", "--shift means nothing to quantize");
    expect_refusal("qx sweep --scale 1 --range 5:4", "--range");
    expect_refusal("qx sweep --scale 1 --range 5", "--range");
    expect_refusal("qx sweep --op tanh --scale 1 --range 0:256", "within 0:0xff");
    expect_refusal("qx sweep --op rescale --multiplier 1 --shift 31 --profile tflm-single",
                   "out of range");
    cr_assert_eq(shell("qx sweep --scale 1 --profile exact --range 0:9").status, 1);
}

#define SWEEP_ADD "qx sweep --op add --scale 0.02 --scale2 0.03 --output-scale 0.04 "

Test(sweep, any_attribute_is_given_by_its_name)
{
    const char *plain = shell(SWEEP_ADD "--port wrong:final-shift-ties-up").out;
    const char *own = shell(SWEEP_ADD "--port wrong:final-shift-ties-up --activation relu").out;
    cr_expect_str_neq(own, plain);
    cr_expect_str_eq(shell(SWEEP_ADD "--port wrong:final-shift-ties-up --attr activation=relu").out,
                     own);
    expect_refusal(SWEEP_ADD "--attr activation", "must be NAME=VALUE");
    expect_refusal(SWEEP_ADD "--attr beta=1", "add has no attribute 'beta' (it has activation)");
    expect_refusal(SWEEP_ADD "--attr activation=gelu", "unknown activation gelu");
    expect_refusal(SWEEP_ADD "--attr activation=relu --activation relu6", "given twice");
    expect_refusal("qx sweep --op dequantize --scale 1 --attr scale_f64=big", "must be a number");
    expect_success("qx sweep --op dequantize --profile xnnpack --scale 0.1 --attr scale_f64=.1");
}

Test(sweep, a_fixed_output_scale_takes_no_option)
{
    expect_refusal("qx sweep --op tanh --scale 1 --output-scale 1", "means nothing to tanh");
}
