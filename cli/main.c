// qx: picks the subcommand, and prints the help.
#include <errno.h>
#include <qexact/version.h>
#include <signal.h>
#include <stdio.h>

#include "arguments.h"
#include "base/process.h"
#include "own_profile.h"

extern const command compare_command;
extern const command dequantize_command;
extern const command diff_command;
extern const command export_command;
extern const command eval_command;
extern const command fuzz_command;
extern const command gen_command;
extern const command identify_command;
extern const command inspect_command;
extern const command lint_command;
extern const command list_command;
extern const command new_port_command;
extern const command params_command;
extern const command quantize_command;
extern const command run_command;
extern const command sweep_command;
extern const command verify_command;

// clang-format off
static const command *const commands[] = {
    &verify_command,
    &identify_command,
    &sweep_command,
    &fuzz_command,
    &new_port_command,
    &run_command,
    &diff_command,
    &gen_command,
    &eval_command,
    &export_command,
    &inspect_command,
    &lint_command,
    &compare_command,
    &quantize_command,
    &dequantize_command,
    &params_command,
    &list_command,
    NULL,
};
// clang-format on

static void print_overview(FILE *stream)
{
    fputs("qx: exact quantization, and vectors that check it\n\nusage: qx COMMAND [arguments]\n\n",
          stream);
    for (size_t i = 0; commands[i] != NULL; i++) {
        fprintf(stream, "  %-12s%s\n%16s%s\n", commands[i]->name, commands[i]->summary, "$ ",
                commands[i]->example);
    }
    fputs("\n`qx COMMAND --help` lists a command's options; `qx --version` prints the version.\n"
          "A tensor is [FORMAT:]PATH[:TENSOR]: npy, raw, csv, txt, c, hex, npz or safetensors.\n"
          "Exit status: 0 success, 1 a mismatch, 2 bad usage, input or output.\n",
          stream);
}

static void print_help(const command *chosen)
{
    printf("usage: qx %s %s\n\n%s\n\n", chosen->name, chosen->usage, chosen->summary);
    print_options(stdout, chosen->options, 24);
    printf("\nexample:\n  %s\n", chosen->example);
}

static const command *find_command(const char *name)
{
    const char *names[QX_COUNT_OF(commands) + 1] = {[QX_COUNT_OF(commands) - 1] = "--help",
                                                    "--version"};
    for (size_t i = 0; commands[i] != NULL; i++) {
        if (strcmp(commands[i]->name, name) == 0) {
            return commands[i];
        }
        names[i] = commands[i]->name;
    }
    fail_unknown("command", name, &(qx_names){names, QX_COUNT_OF(names)});
}

static bool is_help_option(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static int dispatch(int count, char *const *words, arena *memory)
{
    if (count <= 0) {
        print_overview(stderr);
        return EXIT_BAD_INPUT;
    }
    if (strcmp(words[0], "--version") == 0) {
        printf("qx %s\n", qx_version());
        return 0;
    }
    if (is_help_option(words[0]) || strcmp(words[0], "help") == 0) {
        if (count > 1) {
            print_help(find_command(words[1]));
        } else {
            print_overview(stdout);
        }
        return 0;
    }
    const command *chosen = find_command(words[0]);
    for (int i = 1; i < count && strcmp(words[i], "--") != 0; i++) {
        if (is_help_option(words[i])) {
            print_help(chosen);
            return 0;
        }
    }
    const arguments given = parse_arguments(chosen, count - 1, words + 1, memory);
    check_overwriting(chosen, &given);
    use_profile_file(&given);
    return chosen->run(&given);
}

int main(int argc, char **argv)
{
    // Static, so that it isn't a leak when `fail` ends the program.
    static arena memory;
    process_start();
    const int status = dispatch(argc - 1, argv + 1, &memory);
    arena_clear(&memory);
    problem trouble;
    if (!process_flush(&trouble)) {
        fail("%s", trouble.text);
    }
    return status;
}
