// Places inputs at the start of a page and outputs half a page further.
#include "buffers.h"

#include <sys/mman.h>

#include "base/signal_cleanup.h"
#include "core/elements.h"

enum {
    PAGE_BYTES = 4096,
    LINE_BYTES = 64,
    PEER_BYTES = 64 << 20,
    PEER_COPIES = 16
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

void require_room_for_peers(const qx_call *call)
{
    size_t bytes = PEER_BYTES;
    for (size_t i = 0; call != NULL && i < call->input_count; i++) {
        bytes += PEER_COPIES * tensor_bytes(&call->inputs[i]);
    }
    void *room = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (room == MAP_FAILED) {
        exit_out_of_memory();
    }
    munmap(room, bytes);
}
