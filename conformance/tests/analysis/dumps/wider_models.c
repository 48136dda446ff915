// Published models with state, u8 and the later operators: every tensor of three samples.
#include "command.h"

#include <string.h>
#include <unistd.h>

#include "runner/ports.h"

#define WIDER SOURCE_DIR "/../shared/models/wider"

TestSuite(wider_models, .init = enter_scratch, .fini = leave_scratch);

// `only_first` is for a large model without state.
static void expect_sums_of(const char *name, const char *port, const char *options, bool only_first)
{
    const outcome ran =
        shell("M='" WIDER "/%s'; rm -rf d && head -c $(($(wc -c <\"$M.input.bin\") / %d)) "
              "\"$M.input.bin\" >x.bin && qx run \"$M.tflite\" --port %s --input x.bin %s --dump d "
              ">/dev/null && cd d && sed -n '%s' \"$M.sha256\" | sha256sum --quiet -c",
              name, only_first ? 3 : 1, port, options, only_first ? "s|sample-0/||p" : "p");
    cr_expect_eq(ran.status, 0, "%s on %s: %.300s%s", name, port, ran.out, ran.err);
}

static void skip_without_models(void)
{
    if (access(WIDER, R_OK) != 0) {
        cr_skip_test("the published models aren't there");
    }
}

static void expect_sums_on_each_port(const char *name, const char *options)
{
    skip_without_models();
    for (size_t i = 0; builtin_port_name(i) != NULL; i++) {
        expect_sums_of(name, builtin_port_name(i), options, false);
    }
}

// The reference takes seconds for a sample of these, so only the default port gets all three.
static void expect_sums_of_large_model(const char *name)
{
    skip_without_models();
    for (size_t i = 0; builtin_port_name(i) != NULL; i++) {
        const char *port = builtin_port_name(i);
        expect_sums_of(name, port, "--profile litert-ref", strcmp(port, "lib") != 0);
    }
}

Test(wider_models, wake_words_have_tflite_micros_sums)
{
    expect_sums_on_each_port("hey_jarvis", "");
    expect_sums_on_each_port("okay_nabu", "--threads 2");
}

Test(wider_models, lstms_have_tflite_micros_sums)
{
    expect_sums_on_each_port("trained_lstm_int8", "");
    expect_sums_on_each_port("dtln_noise_suppression", "");
}

Test(wider_models, svdfs_have_tflite_micros_sums)
{
    expect_sums_on_each_port("keyword_scrambled", "");
    expect_sums_on_each_port("keyword_scrambled_8bit", "");
}

Test(wider_models, a_denoiser_with_two_inputs_has_tflite_micros_sums)
{
    expect_sums_on_each_port("dfnet2_stateful_int16x8", "--input \"$M.input2.bin\"");
}

Test(wider_models, a_u8_classifier_has_the_sums_of_litert)
{
    expect_sums_on_each_port("mobilenet_v1_0.25_128_quant", "--profile litert-ref");
}

Test(wider_models, a_segmenter_has_the_sums_of_litert)
{
    expect_sums_of_large_model("deeplabv3_mnv2_dm05_pascal_quant");
}

Test(wider_models, a_pose_model_has_the_sums_of_litert)
{
    expect_sums_of_large_model("movenet_single_pose_lightning_ptq");
}
