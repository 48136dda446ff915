// Published models with state, u8 and the later operators: every tensor of three samples.
#include "command.h"

#include <unistd.h>

#include "runner/ports.h"

#define WIDER SOURCE_DIR "/../shared/models/wider"

TestSuite(wider_models, .init = enter_scratch, .fini = leave_scratch);

static void expect_sums_of(const char *program, const char *port, const char *name,
                           const char *options)
{
    const outcome ran = shell("M='" WIDER "/%s'; rm -rf d && %s run \"$M.tflite\" --port %s "
                              "--input \"$M.input.bin\" %s --dump d >/dev/null && cd d && "
                              "sha256sum --quiet -c \"$M.sha256\"",
                              name, program, port, options);
    cr_expect_eq(ran.status, 0, "%s on %s: %.300s%s", name, port, ran.out, ran.err);
}

static void expect_sums_on_each_port(const char *name, const char *options)
{
    if (access(WIDER, R_OK) != 0) {
        cr_skip_test("the published models aren't there");
    }
    for (size_t i = 0; builtin_port_name(i) != NULL; i++) {
        expect_sums_of("qx", builtin_port_name(i), name, options);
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
    expect_sums_on_each_port("deeplabv3_mnv2_dm05_pascal_quant", "--profile litert-ref");
}

Test(wider_models, a_pose_model_has_the_sums_of_litert)
{
    expect_sums_on_each_port("movenet_single_pose_lightning_ptq", "--profile litert-ref");
}
