// qx identify, on ports that don't let on what they are.
#include "command.h"

#define FRAGILE " qx identify --port " BUILD_DIR "/conformance/tests/libfragile-port.so"
#define MISTAKEN " qx identify --exec " BUILD_DIR "/conformance/tests/mistaken"

TestSuite(identify, .init = enter_scratch, .fini = leave_scratch);

Test(identify, a_port_that_honours_the_label_is_right_in_each)
{
    const char *out = expect_success("qx identify --port scalar --op rescale");
    expect_contains(out, "honours the label: right in tflm, tflm-single");
}

Test(identify, a_port_that_ignores_the_label_gets_its_one_profile)
{
    const char *out = expect_success("FAULT=onnx" FRAGILE);
    expect_contains(out, "ignores the label: profile onnx (");
    cr_assert_null(strstr(out, "rescale"));
}

Test(identify, the_answers_decide_and_not_the_one_label_that_a_port_takes)
{
    expect_contains(expect_success("FAULT=onnx-only" FRAGILE " --op quantize --json out.json"),
                    "answers only label tflm: profile onnx (");
    expect_success(
        "python3 -c \"import json; q = json.load(open('out.json'))['operations']"
        "['quantize']; assert (q['label'], q['right_in'], q['all']['matching_profiles']) == "
        "('only one', [], ['onnx'])\"");
}

Test(identify, a_known_mistake_is_named_where_no_profile_fits)
{
    expect_contains(expect_success("MISTAKE=ties-up" MISTAKEN " --op quantize --profile tflm"),
                    ": mistake ties-up (");
}

Test(identify, an_unknown_flaw_gets_a_pattern_and_no_guess)
{
    const char *out = expect_success("FLAW=negative" MISTAKEN " --op quantize --profile tflm");
    expect_contains(out, "no known profile");
    expect_contains(out, "negative");
}

Test(identify, a_port_that_cant_be_asked_fails)
{
    cr_assert_eq(shell("qx identify --exec false --op rescale").status, 1);
    expect_refusal("qx identify --port ref --port scalar", "one at a time");
    expect_refusal("qx identify --op rescale --profile onnx", "no question");
}
