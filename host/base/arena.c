// Memory that is freed all at once.
#include "base/arena.h"

#include <assert.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/signal_cleanup.h"

// One allocation a request, so that the sanitizers see every overrun.
struct arena_block {
    struct arena_block *older;
    max_align_t items[];
};

void *arena_take(arena *memory, size_t count, size_t item_size)
{
    struct arena_block *block = NULL;
    if (item_size == 0 || count <= (PTRDIFF_MAX - sizeof *block) / item_size) {
        block = calloc(1, sizeof *block + count * item_size);
    }
    if (block == NULL) {
        exit_out_of_memory();
    }
    block->older = memory->newest;
    memory->newest = block;
    return block->items;
}

void *arena_copy(arena *memory, const void *items, size_t count, size_t item_size)
{
    void *copy = arena_take(memory, count, item_size);
    if (count != 0) {
        memcpy(copy, items, count * item_size);
    }
    return copy;
}

char *arena_print(arena *memory, const char *format, ...)
{
    assert(format != NULL); // or GCC warns of the null that -fsanitize=undefined lets through
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);

    const size_t size = length > 0 ? (size_t)length + 1 : 1;
    char *text = arena_take(memory, size, 1);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

void arena_clear(arena *memory)
{
    while (memory->newest != NULL) {
        struct arena_block *older = memory->newest->older;
        free(memory->newest);
        memory->newest = older;
    }
}
