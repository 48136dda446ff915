// qx quantize and qx dequantize, through the real program.
#include <math.h>
#include <unistd.h>

#include "command.h"
#include "core/elements.h"
#include "core/names.h"
#include "formats/tensor_file.h"
#include "runner/ports.h"

TestSuite(convert, .init = enter_scratch, .fini = leave_scratch);

#define WEIGHTS SOURCE_DIR "/../shared/weights"
#define TENSOR(element, c_type, ...)                                                               \
    (&(qx_tensor){.type = (element),                                                               \
                  .shape = {1, {sizeof((c_type[]){__VA_ARGS__}) / sizeof(c_type)}},                \
                  .data = (c_type[]){__VA_ARGS__}})
#define F32(...) TENSOR(QX_F32, float, __VA_ARGS__)
#define I8(...) TENSOR(QX_I8, int8_t, __VA_ARGS__)
#define I32(...) TENSOR(QX_I32, int32_t, __VA_ARGS__)

static void save(const char *path, const qx_tensor *tensor)
{
    FILE *stream = fopen(path, "wb");
    cr_assert_not_null(stream);
    tensor_file_write(stream, tensor);
    fclose(stream);
}

static void expect_file(const char *path, const qx_tensor *want)
{
    save("../want", want);
    cr_expect_eq(shell("cmp %s ../want", path).status, 0, "%s",
                 shell("od -j128 -tx1 %s", path).out);
}

Test(convert, a_given_scale_rounds_by_profile_and_counts_what_is_clamped)
{
    save("x", F32(0.25F, 1.25F, -100, 63));
    cr_expect_str_eq(expect_success("qx quantize x -o q --scale 0.5 --zero-point 1"),
                     "scale 0.5, zero point 1\nerror: largest 35.5 (71 steps), root mean square "
                     "17.7509\nclamped: 1 of 4 values\n");
    expect_file("q", I8(2, 4, -128, 127));
    expect_success("qx quantize x -o q --scale 0.5 --zero-point -1 --narrow --profile onnx");
    expect_file("q", I8(-1, 1, -127, 125));
    expect_success("qx dequantize q -o y --scale 0.5 --zero-point -1");
    expect_file("y", F32(0, 1, -63, 63));
}

Test(convert, without_a_scale_it_is_chosen_from_the_finite_range)
{
    save("x", F32(-1, 2.75F, NAN, INFINITY));
    expect_contains(expect_success("qx quantize x -o q --type i4"), "scale 0.25, zero point -4\n");
    expect_file("q", I8(-8, 7, -4, 7));
    expect_success("qx dequantize q -o y --type i4 --scale 0.25 --zero-point -4");
    expect_file("y", F32(-1, 2.75F, 0, 2.75F));
}

Test(convert, per_channel_parameters_are_saved_and_read_again)
{
    save("x", F32(255, -127.5F));
    expect_success("qx quantize x -o q --axis 0 --save-scales s --save-zero-points z");
    expect_file("s", F32(1, 0.5F));
    expect_file("z", I32(-128, 127));
    expect_file("q", I8(127, -128));
    expect_success("qx quantize x -o again --axis 0 --scales s --zero-points z && cmp q again");
    expect_success("qx dequantize q -o y --axis 0 --scales s --zero-points z && cmp x y");
}

Test(convert, symmetric_u8_goes_there_and_back_through_a_pipe)
{
    save("x", F32(-127, 3));
    expect_success("cat x | qx quantize - -o /dev/stdout --type u8 --symmetric | qx dequantize - "
                   "-o - --symmetric --scale 1 | cmp - x");
}

Test(convert, f64_is_converted_with_a_notice)
{
    save("x", TENSOR(QX_F64, double, 0.49999999999));
    expect_contains(shell("qx quantize x -o q --scale 1").err, "x holds f64");
    expect_file("q", I8(1));
}

Test(convert, every_format_carries_values_codes_scales_and_zero_points)
{
    save("x", &(qx_tensor){
                  .type = QX_F32, .shape = {2, {2, 2}}, .data = (float[]){255, 1, -127.5F, -1}});
    static const char *const endings[] = {"npy", "raw", "csv", "txt", "h", "hex"};
    for (size_t i = 0; i < QX_COUNT_OF(endings); i++) {
        const outcome result =
            shell("set -e; e=%s; common='--axis 0 --shape 2,2'\n"
                  "qx quantize x -o q.$e $common --save-scales s.$e --save-zero-points z.$e\n"
                  "common=\"$common --scales s.$e --zero-points z.$e\"\n"
                  "qx dequantize q.$e -o y.$e $common --input-type i8\n"
                  "qx quantize y.$e -o again $common --input-type f32\n"
                  "qx dequantize again -o back $common; cmp back x",
                  endings[i]);
        cr_expect_eq(result.status, 0, "%s: %s%s", endings[i], result.out, result.err);
    }
}

Test(convert, raw_bf16_is_quantized_or_widened)
{
    write_file("x.raw", "\x80\x3f\x40\xc0", 4);
    expect_success("qx quantize x.raw -o q --input-type bf16 --scale 0.5");
    expect_file("q", I8(2, -6));
    expect_success("qx dequantize x.raw -o y --input-type bf16");
    expect_file("y", F32(1, -3));
}

Test(convert, text_is_not_given_a_type_or_channels_by_guessing)
{
    write_text("t.txt", "200 1\n2 3\n");
    expect_refusal("qx dequantize t.txt -o y --scale 1", "t.txt: states no type");
    expect_success("qx dequantize t.txt -o y --scale 1 --input-type i8 --shape 4");
    expect_file("y", F32(-56, 1, 2, 3));
    expect_refusal("qx quantize t.txt -o q --symmetric --axis 0 --save-scales s",
                   "t.txt: states no shape, which --axis needs");
    write_text("t.csv", "254.0,1.0\n2.0,127.0\n");
    expect_success("qx quantize t.csv -o q --symmetric --axis 0 --save-scales s");
    expect_file("s", F32(2, 1));
}

Test(convert, a_report_stays_out_of_a_piped_format)
{
    save("x", F32(1, -2));
    cr_expect_str_eq(expect_success("qx quantize x -o raw:- --scale 1"), "\x01\xfe");
}

Test(convert, bad_input_is_named_and_writes_nothing)
{
    save("x", F32(1, 0));
    save("z", I32(0, 128));
    static const char *const rows[][2] = {
        {"qx quantize x", "--output is required"},
        {"qx quantize none -o q", "none: can't open"},
        {"qx quantize z -o q", "z: holds i32"},
        {"qx quantize x -o q --scale 1e-50", "--scale must be finite and above zero"},
        {"qx quantize x -o q --scale 0,5", "--scale must be a number"},
        {"qx quantize x -o q --scale 1 --zero-point 128", "-128..127"},
        {"qx quantize x -o q --zero-point 1", "needs --scale"},
        {"qx quantize x -o q --type int8", "i8"},
        {"qx quantize x -o q --type i32", "needs --scale"},
        {"qx quantize x -o q --port none", "--port: "},
        {"qx quantize x -o q --symmetric --profile onnx", "no quantize_symmetric in profile onnx"},
        {"qx quantize x -o q --symmetric --axis 0", "needs --save-scales"},
        {"qx quantize x -o q --symmetric --axis 1 --save-scales s",
         "x: axis 1 is outside a tensor of rank 1"},
        {"qx quantize x -o q --symmetric --axis -1 --save-scales s", "use --axis 0"},
        {"qx quantize x -o q --symmetric --save-scales none/s", "none/s: can't write"},
        {"qx quantize x -o q --symmetric --save-scales $(printf %0300d 0)", "File name too long"},
        {"qx quantize x -o q --symmetric --save-scales q", "two outputs"},
        {"qx quantize x -o q --axis 0 --scales x", "x: scale 1 is 0.0"},
        {"qx quantize x -o q --scales x", "say with --axis"},
        {"qx dequantize z -o q", "give its scale"},
        {"qx dequantize x -o q --scale 1", "x: holds f32"},
        {"head -c 130 x | qx quantize - -o q", "standard input: is cut short"},
    };
    for (size_t i = 0; i < QX_COUNT_OF(rows); i++) {
        expect_refusal(rows[i][0], rows[i][1]);
    }
    cr_expect_str_eq(expect_success("ls -A"), "x\nz\n");
}

Test(convert, no_output_overwrites_an_input)
{
    save("x", F32(3));
    save("s", F32(0.5F));
    save("z", I8(1));
    expect_success("ln -s x link");
    static const char *const commands[] = {
        "qx quantize x -o link",
        "qx quantize - -o x <x",
        "qx quantize x -o q --symmetric --save-scales ./x",
        "qx quantize x -o s --scales s",
        "qx quantize x -o q --scale 1 --zero-points z --save-scales z",
        "qx dequantize z -o z --scale 1",
        "qx dequantize z -o s --scales s",
    };
    for (size_t i = 0; i < QX_COUNT_OF(commands); i++) {
        expect_refusal(commands[i], "is an input");
    }
    expect_file("x", F32(3));
    expect_file("s", F32(0.5F));
    expect_file("z", I8(1));
    expect_success("qx quantize x -o q --symmetric --save-scales s");
}

Test(convert, real_weights_come_out_as_shipped_on_every_port)
{
    if (access(WEIGHTS, R_OK) != 0) {
        cr_skip_test("no weights beside the source tree");
    }
    cr_assert(symlink(WEIGHTS, "w") == 0);
    expect_success("qx quantize w/near-dead.f32.npy -o dead --symmetric --axis 0 --save-scales "
                   "dead-scales --port ref");
    for (size_t i = 0; builtin_port_name(i) != NULL; i++) {
        const outcome result = shell(
            "set -e; options='-o q --type i8 --symmetric --axis 0 --save-scales s --port %s'\n"
            "qx quantize w/resnet.f32.npy $options; cmp q w/resnet.i8.npy; cmp s "
            "w/resnet.scales.npy\n"
            "qx quantize w/near-dead.f32.npy $options; cmp q dead; cmp s dead-scales",
            builtin_port_name(i));
        cr_expect_eq(result.status, 0, "%s: %s%s", builtin_port_name(i), result.out, result.err);
    }
}
