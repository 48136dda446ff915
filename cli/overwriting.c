// Keeps a command from writing over what it reads.
#include <sys/stat.h>
#include <unistd.h>

#include "arguments.h"
#include "vectors/tensor_file.h"

static bool is_same_file(const char *input, const char *output)
{
    struct stat read;
    struct stat written;
    return strcmp(output, "-") != 0 &&
           (strcmp(input, "-") == 0 ? fstat(STDIN_FILENO, &read) : stat(input, &read)) == 0 &&
           S_ISREG(read.st_mode) && stat(output, &written) == 0 && read.st_dev == written.st_dev &&
           read.st_ino == written.st_ino;
}

// Without the format in front and the tensor behind, which a tensor file's name may have.
static const char *path_of(const char *spelled, arena *memory)
{
    tensor_name name;
    problem trouble;
    return tensor_name_parse(spelled, memory, &name, &trouble) ? name.path : spelled;
}

static void protect_input(const char *input, const char *output)
{
    if (input == NULL || output == NULL) {
        return;
    }
    arena memory = {0};
    const bool same = is_same_file(path_of(input, &memory), path_of(output, &memory));
    arena_clear(&memory);
    if (same) {
        fail("%s: is an input, and would be overwritten (give the output another name)", output);
    }
}

static bool writes(const option *named)
{
    static const char *const writers[] = {"--output", "--json",        "--junit",
                                          "--html",   "--save-scales", "--save-zero-points"};
    return qx_value_named(&(qx_names){writers, QX_COUNT_OF(writers)}, named->name) >= 0;
}

void check_overwriting(const arguments *given)
{
    const struct setting *end = given->settings + given->setting_count;
    for (const struct setting *output = given->settings; output < end; output++) {
        for (size_t i = 0; writes(output->option) && i < given->operand_count; i++) {
            protect_input(given->operands[i], output->value);
        }
        for (const struct setting *input = given->settings; input < end; input++) {
            if (writes(output->option) && !writes(input->option)) {
                protect_input(input->value, output->value);
            }
        }
    }
}
