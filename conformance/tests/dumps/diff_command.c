// qx diff, on dumps that qx run makes with other profiles and wrong ports.
#include "command.h"
#include "conformance/device_dump.h"
#include "models.h"

#define DIFF "qx diff " SAMPLE " --against "

static void make_dumps(void)
{
    enter_scratch();
    expect_success("qx run " SAMPLE " --dump good && qx run " SAMPLE
                   " --dump pool --port wrong:average-truncates");
}

TestSuite(diff_command, .init = make_dumps, .fini = leave_scratch);

static const char *expect_difference(const char *command)
{
    const outcome result = shell("%s", command);
    cr_expect_eq(result.status, 1, "%s: %s%s", command, result.out, result.err);
    return result.out;
}

Test(diff_command, a_right_device_passes_with_any_of_its_tensors)
{
    expect_contains(expect_success(DIFF "good"), "15 same, 0 wrong");
    expect_contains(expect_success("rm good/tensor-1?.bin; " DIFF "good"), "9 same, 0 wrong");
}

Test(diff_command, the_first_wrong_layer_is_explained_and_the_rest_inherit)
{
    const char *out = expect_difference(DIFF "pool");
    expect_contains(out,
                    "The first layer that differs is layer 6 (average_pool2d in tflm, tensor 14)");
    expect_contains(out, "Every output matches mistake average-truncates.");
    expect_contains(out, "6 same, 1 wrong, 8 inherited");
}

Test(diff_command, two_separate_bugs_both_show)
{
    expect_success("qx run " SAMPLE
                   " --dump two --profile conv2d=xnnpack --port wrong:average-truncates");
    const char *out = expect_difference(DIFF "two");
    expect_contains(out, "The first layer that differs is layer 1 (conv2d");
    expect_contains(out, "profile xnnpack");
    expect_contains(out, "mistake average-truncates");
    expect_contains(expect_difference(DIFF "two --profile conv2d=xnnpack"), "6 same, 1 wrong");
}

Test(diff_command, layers_with_one_mistake_share_one_explanation)
{
    expect_success("qx run " SAMPLE " --dump bias --port wrong:bias-dropped");
    expect_contains(expect_difference(DIFF "bias"),
                    "Layers 2, 3, 9, 13 are wrong too, and judged with it.\n"
                    "  Every output matches mistake bias-dropped.");
}

Test(diff_command, a_layer_whose_inputs_are_missing_is_not_blamed)
{
    const char *out = expect_difference("rm pool/tensor-1[345].bin; " DIFF "pool");
    expect_contains(out, "may be in any of layers 5 to 8");
    expect_contains(out, "may be in any of layers 5 to 11"); // mul reads the concatenation too
    expect_contains(out, "0 wrong, 5 inherited, 2 undecided, 3 not dumped");
}

Test(diff_command, another_input_on_the_device_is_called_that)
{
    const char *out =
        expect_difference("head -c 768 " SAMPLE_MODEL " >x && qx run " SAMPLE_MODEL
                          " --input x --dump d -o o && cp x d/tensor-0.bin && " DIFF "d");
    expect_contains(out, "had another input");
    expect_contains(out, "0 wrong, 15 inherited");
}

Test(diff_command, a_log_gives_what_its_folder_gives)
{
    expect_success(DIFF "pool >want; for form in d1 u1 x1; do for f in pool/*; do "
                        "echo \"[1.5] boot 7\"; printf '[12.003] %s%s:' $(basename $f .bin) "
                        "\"$([ $form = x1 ] && echo ' hex')\"; "
                        "od -An -v -t $form $f | sed '2,$s/^/[13.25]/; s/$/\\r/'; done >log; " DIFF
                        "log | cmp - want || exit; done");
}

Test(diff_command, files_that_do_not_fit_are_named)
{
    expect_success("mkdir none && qx run " SAMPLE " -o last.npy && mkdir npy && "
                   "cp last.npy npy/tensor-28.npy && " DIFF "npy");
    expect_refusal(DIFF "none", "has no file named tensor-<index>.bin");
    expect_refusal("cp last.npy npy/tensor-5.npy; " DIFF "npy", "tensor-5.npy: has shape [1, 10]");
    expect_refusal("echo >>good/tensor-5.bin; " DIFF "good", "tensor-5.bin: has 513 bytes");
    expect_refusal("echo >pool/tensor-99.bin; " DIFF "pool", "no such tensor");
}

// Tensor 0 is i8 [4], 1 is i16 [2] and 2 is f32 [1].
static bool read_log(const char *text, device_dump *dump, arena *memory, problem *trouble)
{
    static const qx_tensor tensors[] = {{.type = QX_I8, .shape = {1, {4}}},
                                        {.type = QX_I16, .shape = {1, {2}}},
                                        {.type = QX_F32, .shape = {1, {1}}}};
    *dump = (device_dump){.count = 3, .tensors = tensors};
    write_text("log", text);
    return device_dump_read("log", dump, memory, trouble);
}

Test(diff_command, a_log_may_spell_a_tensor_in_many_ways)
{
    static const char *const logs[] = {
        "tensor-0: 1 -2 16 -128\n42\n",
        "tensor-0: 1, 254, 16, 128,\r\n",
        "tensor-0: 0x1 0xfffffffe 0X10 0x80\n",
        "tensor-0 hex: 01FE1080\n",
        "tensor-0 hex: 1 fe\n10 80\n",
        "tensor-0:\n1 -2\ntemperature: 42\n16 -128\n",
        "tensor-0: 1 -2\rtensor-0: 16 -128\rtensor-0: 1 -2 16 -128\r",
        "\033[32mI (9) app: tensor-0: 1 -2\033[0m\nI (10) wifi: 3\nI (11) app: 16 -128\n",
        "1000 tensor-0: 1 -2\n1001 16 -128\n",
    };
    for (size_t i = 0; i < sizeof logs / sizeof *logs; i++) {
        arena memory = {0};
        device_dump dump;
        problem trouble = {""};
        cr_assert(read_log(logs[i], &dump, &memory, &trouble), "%s: %s", logs[i], trouble.text);
        cr_expect_arr_eq(dump.values[0], ((int8_t[]){1, -2, 16, -128}), 4, "%s", logs[i]);
        cr_expect_null(dump.doubt);
        arena_clear(&memory);
    }
}

Test(diff_command, a_doubtful_log_is_never_read_in_silence)
{
    static const char *const logs[][2] = {
        {"boot\ntensor-0: 1 2 3\ntensor-1: 1 2\n",
         "log:2: tensor 0 has 4 elements, but the log gives 3"},
        {"tensor-0: 1 2 3 4 5\n", "more values"},
        {"tensor-0: 1 2\n42\n3\n4\n", "log:4: tensor 0 gets more values"},
        {"tensor-0: 1 2 3 256\n", "outside i8"},
        {"tensor-0: 1 2 3 0x100\n", "outside i8"},
        {"tensor-0: -1 2 3 200\n", "both below 0 and above 127"},
        {"tensor-0: 01 02 03 10\n", "leading zero"},
        {"tensor-0: 1 2 3.5 4\n", "'3.5' is no value"},
        {"tensor-0: 1 2 3 4\ntensor-0: 1 2 3 5\n", "comes again with other values"},
        {"tensor-1 hex: 34 12 78 56\n", "more values"},
        {"tensor-1 hex: 34127856\n", "outside i16"},
        {"tensor-2: 1\n", "bits, in hex"},
        {"tensor-3: 1\n", "no tensor 3"},
        {"nothing here\n", "has no line"},
    };
    arena memory = {0};
    device_dump dump;
    problem trouble = {""};
    for (size_t i = 0; i < sizeof logs / sizeof *logs; i++) {
        cr_expect_not(read_log(logs[i][0], &dump, &memory, &trouble), "%s", logs[i][0]);
        expect_contains(trouble.text, logs[i][1]);
    }
    cr_assert(read_log("tensor-0: 1 2 3 -12", &dump, &memory, &trouble));
    expect_contains(dump.doubt, "may be cut short");
    arena_clear(&memory);
}
