// qx dequantize: from codes back to f32.
#include "checkpoint/commands.h"
#include "conversion.h"

static const option options[] = {
    {.name = "--output",
     .value = "FILE",
     .help = "the f32 values to write; - is standard output",
     .letter = 'o'},
    {.name = "--scale", .value = "S", .help = "one scale for the whole tensor"},
    {.name = "--zero-point", .value = "Z", .help = "one zero point (default 0)"},
    {.name = "--axis", .value = "A", .help = "the dimension that has a scale for each channel"},
    {.name = "--scales", .value = "FILE", .help = "a scale for each channel"},
    {.name = "--zero-points", .value = "FILE", .help = "a zero point for each channel"},
    {.name = "--type", .value = "TYPE", .help = "the codes' type (default: the file's)"},
    {.name = "--input-type", .value = "TYPE", .help = "the same, and also f16 or bf16"},
    SHAPE_OPTION,
    {.name = "--symmetric", .help = "the codes came from --symmetric: u8 bytes hold i8 codes"},
    KEEP_OPTION,
    PORT_OPTION,
    {0},
};

static qx_tensor load_codes(conversion *work)
{
    const arguments *given = work->given;
    const qx_types halves = QX_ONLY(QX_F16) | QX_ONLY(QX_BF16);
    const qx_type type = argument_type(given, "--input-type", QX_INTEGER_TYPES | halves,
                                       argument_type(given, "--type", QX_INTEGER_TYPES, QX_ABSENT));
    qx_tensor codes = read_input(work, type, QX_ABSENT);
    // 200 in a log may be a u8, or the byte of the i8 -56.
    if (work->input.type_is_guess) {
        fail("%s: states no type (give it with --input-type, such as i8 or u8)",
             work->tensors.place);
    }
    if (qx_type_in(codes.type, halves)) {
        const char *other =
            option_outside(given, (const char *[]){"--input-type", "--shape", NULL});
        if (other != NULL) {
            fail("%s: holds %s, which is only widened and takes no %s", work->tensors.place,
                 qx_type_name(codes.type), other);
        }
        return codes;
    }
    if (!qx_type_in(codes.type, QX_INTEGER_TYPES)) {
        fail("%s: holds %s, where integer codes, f16 or bf16 are needed", work->tensors.place,
             qx_type_name(codes.type));
    }
    if (codes.type == QX_U8 && argument_given(given, "--symmetric")) {
        codes.type = QX_I8;
    }
    codes.quantization = argument_encoding(work, &codes);
    return codes;
}

static int run(const arguments *given)
{
    require_argument(given, "--output");
    forbid_together(given, "--type", "--input-type");
    forbid_together(given, "--symmetric", "--zero-point");
    forbid_together(given, "--symmetric", "--zero-points");
    const char *path = argument_text(given, "--output");
    conversion work;
    start_conversion(&work, given);
    if (is_for_checkpoint(&work)) {
        dequantize_checkpoint(&work);
        return 0;
    }
    const qx_tensor codes = load_codes(&work);
    qx_tensor values;
    problem trouble;
    or_fail(converter_dequantize(&work.tensors, &codes, &values, &trouble), &trouble);
    save_tensors(given, 1, &path, &values);
    return 0;
}

const command dequantize_command = {
    .name = "dequantize",
    .summary = "Turn codes, or a quantized checkpoint, back into f32.",
    .usage = "IN -o OUT [options]",
    .example = "qx dequantize w.i8.npy -o w.npy --axis 0 --scales scales.npy",
    .options = options,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
