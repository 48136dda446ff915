// Places inputs at the start of a page and outputs half a page further.
#include "buffers.h"

#include "core/elements.h"

enum {
    PAGE_BYTES = 4096,
    LINE_BYTES = 64
};

size_t tensor_bytes(const qx_tensor *tensor)
{
    return qx_bytes_of(tensor->type, qx_elements_of(tensor));
}

void *input_buffer(arena *memory, size_t bytes)
{
    char *room = arena_take(memory, PAGE_BYTES + bytes + LINE_BYTES, 1);
    return room + (PAGE_BYTES - (uintptr_t)room % PAGE_BYTES);
}

// A load waits for a recent store whose address has the same low 12 bits.
void *output_buffer(arena *memory, size_t bytes)
{
    return (char *)input_buffer(memory, PAGE_BYTES / 2 + bytes) + PAGE_BYTES / 2;
}
