// The frame of qx and qx params, through the real program.
#include "command.h"

TestSuite(usage, .init = enter_scratch, .fini = leave_scratch);

Test(usage, every_command_has_help_with_an_example)
{
    expect_contains(expect_success("qx --help"), "$ qx quantize ");
    expect_success("for c in $(qx --help | sed -n 's/^ *\\$ qx \\([a-z-]*\\).*/\\1/p'); do qx $c "
                   "--help | grep \"^  qx $c\" || exit 1; done");
    expect_contains(expect_success("qx --version"), "qx 0.");
}

Test(usage, mistakes_are_refused_with_a_suggestion)
{
    expect_refusal("qx", "usage:");
    expect_refusal("qx quantise", "did you mean 'quantize'");
    expect_refusal("qx quantize x --symetric", "did you mean '--symmetric'");
    expect_refusal("qx params --activation=ReLU6", "did you mean 'relu6'");
    expect_refusal("qx params --type i8 --type u8", "given twice");
    expect_refusal("qx params --type", "needs a value");
    expect_refusal("qx params extra", "unexpected argument 'extra'");
    expect_refusal("qx '\033[2J'", "'\\x1b[2J'");
}

Test(usage, lost_standard_output_is_an_error)
{
    expect_refusal("qx --help >&-", "standard output: can't write");
}

#define PARAMS "qx params --input-scale 0.5 --filter-scale 0.1875 --output-scale 0.25"

Test(usage, params_shows_multiplier_shift_and_range)
{
    // 0.375 = 0.75 * 2^-1, and 6 is 24 steps.
    const char *out = expect_success(PARAMS " --activation relu6 --zero-point -10");
    expect_contains(out, "multiplier  1610612736\n  shift       -1 ");
    expect_contains(out, "range       -10..14\n");
    expect_refusal(PARAMS " --bias-scale 0.1", "--bias-scale must be within");
    expect_refusal(PARAMS " --profile onnx", "no fixed-point multipliers");
    expect_refusal("qx params --input-scale 1", "--filter-scale is required");
}

// The product of these scales is 1 + 2^-11 + 2^-24, which f32 rounds to 1 + 2^-11.
Test(usage, params_of_tflm_f64_take_only_the_exact_product)
{
#define NEAR_ONE "qx params --input-scale 0x1.001p0 --filter-scale 0x1.001p0 --output-scale 2"
    const char *later = expect_success(NEAR_ONE " --profile tflm-f64");
    expect_contains(later, "multiplier  1074266176\n  shift       0");
    cr_expect_null(strstr(later, "1074266112"));
    expect_contains(expect_success(NEAR_ONE), "multiplier  1074266112\n");
}
