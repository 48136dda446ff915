// qx compare: sets two tensors side by side.
#include "compare/report.h"

#include "arguments.h"

#define DEFAULT_SHOWN 10

static int compare(const arguments *given)
{
    const tensor_request request = {
        .type = argument_type(given, "--input-type", QX_INTEGER_TYPES | QX_FLOAT_TYPES, QX_ABSENT),
        .shape = argument_shape(given, "--shape")};
    const size_t shown = (size_t)argument_integer(given, "--show", 0, INT32_MAX, DEFAULT_SHOWN);
    comparison both;
    problem trouble;
    or_fail(compare_files(&both, given->operands[0], given->operands[1], &request, given->memory,
                          &trouble),
            &trouble);
    if (argument_given(given, "--json")) {
        print_comparison_as_json(&both, shown);
    } else {
        print_comparison(&both, shown);
    }
    return is_equal(&both) ? 0 : EXIT_MISMATCH;
}

static const option options[] = {
    {"--input-type", "TYPE", "of both, where neither file states one, such as i8", 0, false},
    {"--shape", "DIMS", "of both, where neither file states one, such as 1,8,8,16", 0, false},
    {"--show", "N", "list the first N differences (default 10)", 0, false},
    {.name = "--json", .help = "print the comparison as JSON"},
    {0},
};

const command compare_command = {
    .name = "compare",
    .summary = "Set two tensors side by side, with the pattern of their differences.",
    .usage = "GOT WANT [options]",
    .example = "qx compare board-output.txt expected.npy",
    .options = options,
    .min_operands = 2,
    .max_operands = 2,
    .run = compare,
};
