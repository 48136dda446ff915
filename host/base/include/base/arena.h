// Memory that is freed all at once: everything that one case points to.
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include <stddef.h>

// All zero is empty.
typedef struct arena {
    struct arena_block *newest;
} arena;

// Zeroed room for `count` items, aligned for any type and never NULL. Callers check sizes that come
// from files against their limits first; if the system still has no memory, the program says so
// and exits with status 2.
void *arena_take(arena *memory, size_t count, size_t item_size);

void *arena_copy(arena *memory, const void *items, size_t count, size_t item_size);

__attribute__((format(printf, 2, 3))) char *arena_print(arena *memory, const char *format, ...);

// Frees everything; the arena can be used again.
void arena_clear(arena *memory);

#endif
