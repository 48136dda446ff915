// Room for tensors, placed the same way in every run so that timings repeat.
#ifndef BENCH_BUFFERS_H
#define BENCH_BUFFERS_H

#include <qexact/call.h>

#include "base/arena.h"

size_t tensor_bytes(const qx_tensor *tensor);

// Each starts on a cache line, and has a spare line after it for peers that read past the end.
void *input_buffer(arena *memory, size_t bytes);
void *output_buffer(arena *memory, size_t bytes);

// Ends the program unless there is memory for the peers to set up, and to copy the tensors of
// `call`, which may be NULL. Some crash when an allocation of their own fails.
void require_room_for_peers(const qx_call *call);

#endif
