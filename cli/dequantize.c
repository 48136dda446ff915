// qx dequantize: from codes back to f32.
#include "conversion.h"
#include "vectors/tensor_file.h"

static const option options[] = {
    {.name = "--output",
     .value = "FILE",
     .help = "the f32 .npy to write; - is standard output",
     .letter = 'o'},
    {.name = "--scale", .value = "S", .help = "one scale for the whole tensor"},
    {.name = "--zero-point", .value = "Z", .help = "one zero point (default 0)"},
    {.name = "--axis", .value = "A", .help = "the dimension that has a scale for each channel"},
    {.name = "--scales", .value = "FILE", .help = "a .npy of scales"},
    {.name = "--zero-points", .value = "FILE", .help = "a .npy of zero points"},
    {.name = "--type", .value = "TYPE", .help = "the codes' type (default: the file's)"},
    {.name = "--symmetric", .help = "the codes came from --symmetric: u8 bytes hold i8 codes"},
    PORT_OPTION,
    {0},
};

static qx_tensor load_codes(const arguments *given)
{
    const char *path = given->operands[0];
    qx_tensor codes = load_tensor(given, path);
    if (codes.type == QX_F16) {
        for (size_t i = 0; i < given->setting_count; i++) {
            const char *name = given->settings[i].option->name;
            if (strcmp(name, "--output") != 0 && strcmp(name, "--port") != 0 &&
                strcmp(name, "--threads") != 0) {
                fail("%s: holds f16, which is only widened and takes no %s", path, name);
            }
        }
        return codes;
    }
    if (!qx_type_in(codes.type, QX_INTEGER_TYPES)) {
        fail("%s: holds %s, where integer codes or f16 are needed", path, qx_type_name(codes.type));
    }
    const qx_type type = argument_type(given, "--type", QX_INTEGER_TYPES, codes.type);
    problem trouble;
    if (!tensor_restore_type(&codes, type, given->memory, &trouble)) {
        fail("%s: %s", path, trouble.text);
    }
    if (codes.type == QX_U8 && argument_given(given, "--symmetric")) {
        codes.type = QX_I8;
    }
    codes.quantization = argument_encoding(given, &codes);
    return codes;
}

static int run(const arguments *given)
{
    require_argument(given, "--output");
    forbid_together(given, "--symmetric", "--zero-point");
    forbid_together(given, "--symmetric", "--zero-points");
    const char *path = argument_text(given, "--output");
    protect_inputs(given, true, path);
    const qx_tensor codes = load_codes(given);
    const qx_tensor values = new_tensor(given, QX_F32, &codes.shape);
    const qx_attrs attrs = QX_ATTRS_INIT;
    compute(given, (qx_call){.op = QX_OP_DEQUANTIZE,
                             .attrs = &attrs,
                             .input_count = 1,
                             .inputs = &codes,
                             .output_count = 1,
                             .outputs = &values});
    save_tensors(1, &path, &values);
    return 0;
}

const command dequantize_command = {
    .name = "dequantize",
    .summary = "Turn a .npy of codes back into f32",
    .usage = "IN.npy -o OUT.npy [options]",
    .example = "qx dequantize w.i8.npy -o w.npy --axis 0 --scales scales.npy",
    .options = options,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
