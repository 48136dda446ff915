// Makes closed standard streams and failed allocations into plain errors.
// NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap gives the names
#define _GNU_SOURCE // for O_PATH and fopencookie
#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/signal_cleanup.h"

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *old, size_t size);
void *__wrap_malloc(size_t size);
void *__wrap_calloc(size_t count, size_t size);
void *__wrap_realloc(void *old, size_t size);
FILE *__wrap_open_memstream(char **text, size_t *length);

static void *or_end(void *memory)
{
    if (memory == NULL) {
        exit_out_of_memory();
    }
    return memory;
}

void *__wrap_malloc(size_t size)
{
    return or_end(__real_malloc(size));
}

void *__wrap_calloc(size_t count, size_t size)
{
    return or_end(__real_calloc(count, size));
}

void *__wrap_realloc(void *old, size_t size)
{
    return or_end(__real_realloc(old, size != 0 ? size : 1));
}

typedef struct growing_text {
    char **text;
    size_t *length;
    size_t room;
} growing_text;

static ssize_t append(void *self, const char *bytes, size_t count)
{
    growing_text *to = self;
    const size_t length = *to->length + count;
    if (length >= to->room) {
        to->room = length + length / 2 + 1;
        *to->text = __wrap_realloc(*to->text, to->room);
    }
    memcpy(*to->text + *to->length, bytes, count);
    (*to->text)[length] = '\0';
    *to->length = length;
    return (ssize_t)count;
}

static int close_text(void *self)
{
    free(self);
    return 0;
}

// glibc's own drops the text that it has no memory for, and still closes without an error.
FILE *__wrap_open_memstream(char **text, size_t *length)
{
    *text = __wrap_calloc(1, 1);
    *length = 0;
    growing_text *to = __wrap_malloc(sizeof *to);
    *to = (growing_text){text, length, 1};
    return or_end(
        fopencookie(to, "w", (cookie_io_functions_t){.write = append, .close = close_text}));
}

void process_start(void)
{
    // The next file to be opened would take a closed stream's number, and get its text. What takes
    // it here can be neither read nor written, even when opened again as /dev/stdout.
    for (int standard = STDIN_FILENO; standard <= STDERR_FILENO; standard++) {
        if (fcntl(standard, F_GETFD) < 0 && open("/", O_PATH) != standard) {
            _exit(2);
        }
    }
    // A file that outgrows its limit is then a write error like any other.
    signal(SIGXFSZ, SIG_IGN);
    prepare_for_no_memory();
    json_set_alloc_funcs(__wrap_malloc, free);
}
// NOLINTEND(bugprone-reserved-identifier)

bool process_flush(problem *trouble)
{
    if (fflush(stdout) != 0) {
        return PROBLEM(trouble, "standard output: can't write: %s", strerror(errno));
    }
    return !(ferror(stdout) || ferror(stderr)) ||
           PROBLEM(trouble, "standard %s: can't write: some output was lost",
                   ferror(stdout) ? "output" : "error");
}
