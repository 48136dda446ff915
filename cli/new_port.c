// qx new-port: writes a port to edit, with all that building it takes.
#include <errno.h>
#include <sys/stat.h>

#include "arguments.h"
#include "base/embedded.h"
#include "base/output_folder.h"
#include "explain/describe.h"

extern const embedded_file port_template_files[];
extern const embedded_file agent_kit_files[];

// False, with errno set, if it can't.
static bool write_with_folders(char *path, size_t existing_length, const embedded_file *file)
{
    for (char *end = path + existing_length; (end = strchr(end + 1, '/')) != NULL;) {
        *end = '\0';
        const bool is_there = mkdir(path, 0777) == 0 || errno == EEXIST;
        *end = '/';
        if (!is_there) {
            return false;
        }
    }
    FILE *stream = fopen(path, "wb");
    if (stream == NULL) {
        return false;
    }
    const size_t written = fwrite(file->bytes, 1, file->size, stream);
    return fclose(stream) == 0 && written == file->size;
}

static void write_files(const arguments *given, const char *filled, const char *prefix,
                        const embedded_file *files)
{
    for (const embedded_file *file = files; file->name != NULL; file++) {
        char *path = arena_print(given->memory, "%s/%s%s", filled, prefix, file->name);
        if (!write_with_folders(path, strlen(filled), file)) {
            fail("%s/%s%s: can't write: %s", given->operands[0], prefix, file->name,
                 strerror(errno));
        }
    }
}

static int new_port(const arguments *given)
{
    const char *folder = given->operands[0];
    problem trouble;
    const char *filled = output_folder_open(folder, &trouble);
    if (filled == NULL) {
        fail("%s", trouble.text);
    }
    write_files(given, filled, "", port_template_files);
    write_files(given, filled, "qexact/", agent_kit_files);
    if (!output_folder_commit(&trouble)) {
        fail("%s", trouble.text);
    }
    fputs("Wrote a working port to ", stdout);
    print_shell_word(stdout, folder);
    puts(". Edit its port.c; in that folder,\n"
         "  make verify         checks it on this machine\n"
         "  make verify-board   checks it on an emulated Cortex-M0");
    return 0;
}

static const option options[] = {{0}};

const command new_port_command = {
    .name = "new-port",
    .summary = "Write a working port and its Makefile into a new folder, ready to edit.",
    .usage = "DIR",
    .example = "qx new-port my-port",
    .options = options,
    .min_operands = 1,
    .max_operands = 1,
    .run = new_port,
};
