// Runs shell commands in a folder that lasts for one test.
#include "command.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/arena.h"

static arena memory;
static char root[] = BUILD_DIR "/scratch-XXXXXX";

void enter_scratch(void)
{
    // What is captured lies one level up, so that a test sees only its own files.
    cr_assert(mkdtemp(root) != NULL && chdir(root) == 0);
    cr_assert(mkdir("files", 0700) == 0 && chdir("files") == 0);
}

void leave_scratch(void)
{
    cr_assert(chdir(BUILD_DIR) == 0 && setenv("SCRATCH", root, 1) == 0);
    cr_assert_eq(system("rm -rf \"$SCRATCH\""), 0);
    arena_clear(&memory);
}

outcome shell(const char *format, ...)
{
    char line[8192];
    va_list values;
    va_start(values, format);
    const int length = vsnprintf(line, sizeof line, format, values);
    va_end(values);
    cr_assert_lt((size_t)length, sizeof line);

    cr_assert(setenv("QX_FOLDER", BUILD_DIR "/cli", 1) == 0);
    const int status = system(arena_print(
        &memory, "PATH=\"$QX_FOLDER:$PATH\"; (%s\n) </dev/null >../out 2>../err; exit $?", line));
    cr_assert(WIFEXITED(status));
    return (outcome){WEXITSTATUS(status), read_file("../out", NULL), read_file("../err", NULL)};
}

void write_file(const char *path, const void *bytes, size_t size)
{
    FILE *stream = fopen(path, "wb");
    cr_assert_not_null(stream, "can't write %s", path);
    const size_t written = fwrite(bytes, 1, size, stream);
    const int closed = fclose(stream);
    cr_assert(written == size && closed == 0);
}

void write_text(const char *path, const char *text)
{
    write_file(path, text, strlen(text));
}

const char *read_file(const char *path, size_t *size)
{
    struct stat status;
    cr_assert(stat(path, &status) == 0, "%s is missing", path);
    char *bytes = arena_take(&memory, (size_t)status.st_size + 1, 1);
    FILE *stream = fopen(path, "rb");
    cr_assert_not_null(stream);
    const size_t got = fread(bytes, 1, (size_t)status.st_size, stream);
    fclose(stream);
    if (size != NULL) {
        *size = got;
    }
    return bytes;
}

void expect_contains(const char *text, const char *part)
{
    cr_expect_not_null(strstr(text, part), "no \"%s\" in: %s", part, text);
}

const char *expect_success(const char *command)
{
    const outcome result = shell("%s", command);
    cr_expect_eq(result.status, 0, "%s: status %d: %s%s", command, result.status, result.out,
                 result.err);
    return result.out;
}

void expect_refusal(const char *command, const char *message)
{
    const outcome result = shell("%s", command);
    cr_expect_eq(result.status, 2, "%s: status %d: %s", command, result.status, result.err);
    expect_contains(result.err, message);
}
