// Help has examples, and a mistyped name of any kind suggests the right one.
#include "command.h"
#include "core/names.h"
#include "models.h"

TestSuite(suggestions, .init = enter_scratch, .fini = leave_scratch);

// The names in the overview's first column.
#define EACH_COMMAND "for c in $(qx --help | sed -n 's/^  \\([a-z][a-z-]*\\) .*/\\1/p'); do "

Test(suggestions, every_example_uses_only_options_that_its_help_lists)
{
    const char *checked = expect_success(
        EACH_COMMAND "qx $c --help >help && example=$(grep \"^  qx $c \" help) || exit; "
                     "for o in $(echo \"$example\" | grep -o ' --[a-z-]*'); do "
                     "grep -v '^  qx' help | grep -q -e \" $o \" || exit; done; echo $c; done");
    expect_contains(checked, "verify\n");
    expect_contains(checked, "compare\n");
}

Test(suggestions, each_command_and_its_first_option_are_found_with_two_letters_swapped)
{
    const char *checked = expect_success(
        "slip() { echo \"$1\" | sed 's/\\(.\\)\\(.\\)$/\\2\\1/;/\\(.\\)\\1$/s/$/x/'; }; "
        "meant() { want=$1; shift; qx \"$@\" 2>&1 | grep -qF \"did you mean '$want'\" || "
        "{ echo \"$@\" >&2; exit 1; }; }; " EACH_COMMAND "meant $c $(slip $c); "
        "for o in $(qx $c --help | sed -n 's/^  \\(-., \\)*\\(--[a-z-]*[a-z]\\) .*/\\2/p' | head "
        "-1); do "
        "meant $o $c $(slip $o); echo $c $o; done; done");
    expect_contains(checked, "run --input\n");
}

Test(suggestions, every_kind_of_value_is_found)
{
    write_text("x.txt", "1 2 3\n");
    static const char header[] = "\x37\0\0\0\0\0\0\0{\"weight\":{\"dtype\":\"I8\",\"shape\":[1],"
                                 "\"data_offsets\":[0,1]}}\1";
    char file[sizeof header];
    memcpy(file, header, sizeof file);
    file[0] = (char)(sizeof file - 10);
    write_file("w.safetensors", file, sizeof file - 1);
    static const char *const slips[][2] = {
        {"qx quantize x --scalse y", "'--scales'"},
        {"qx help verfy", "'verify'"},
        {"qx verify --op quantise", "'quantize'"},
        {"qx sweep --op rescal", "'rescale'"},
        {"qx identify --op con2d", "'conv2d'"},
        {"qx fuzz --profile onxx", "'onnx'"},
        {"qx gen --suite smok", "'smoke'"},
        {"qx run " SAMPLE " --profile softmx=tflm", "'softmax'"},
        {"qx run " SAMPLE " --profile tlfm", "'tflm'"},
        {"qx verify --type I16", "'i16'"},
        {"qx verify --type int8", "'i8'"},
        {"qx quantize x.txt -o y --type uint8", "'u8'"},
        {"qx compare x.txt x.txt --input-type float32", "'f32'"},
        {"qx compare x.txt x.txt --input-type bfloat16", "'bf16'"},
        {"qx run " SAMPLE " --input-type fp16", "'f16'"},
        {"qx verify --port scaler", "'scalar'"},
        {"qx sweep --scale 1 --port scaler", "'scalar'"},
        {"qx quantize x.txt -o y --port scaler", "'scalar'"},
        {"qx verify --port wrong:ties-to-evn", "'ties-to-even'"},
        {"qx export --format hx -o y", "'hex'"},
        {"qx inspect " SAMPLE_MODEL " --format jsn", "'json'"},
        {"qx list mistake", "'mistakes'"},
        {"qx compare cvs:x.txt x.txt", "'csv'"},
        {"qx run " SAMPLE " -o nyp:-", "'npy'"},
        {"qx run " SAMPLE " --dump hexx:out", "'hex'"},
        {"qx compare w.safetensors:wieght x.txt", "'weight'"},
    };
    for (size_t i = 0; i < QX_COUNT_OF(slips); i++) {
        const outcome result = shell("%s", slips[i][0]);
        const char *offer = strstr(result.err, "did you mean ");
        cr_expect(result.status == 2 && offer != NULL &&
                      strncmp(offer + strlen("did you mean "), slips[i][1], strlen(slips[i][1])) ==
                          0,
                  "%s: %s", slips[i][0], result.err);
    }
}
