// The port "memory": reads a call's first input and writes its first output, and computes nothing.
#include <string.h>

#include "buffers.h"
#include "peers.h"

typedef uint8_t chunk __attribute__((vector_size(32), may_alias));

#if defined(__x86_64__)
#include <immintrin.h>
#define WIDE __attribute__((target("avx2")))
#define HAS_WIDE() __builtin_cpu_supports("avx2")
#define STREAM(to, value) _mm256_stream_si256((__m256i *)(to), (__m256i)(value))
#define FENCE() _mm_sfence()
#else
#define WIDE
#define HAS_WIDE() true
#define STREAM(to, value) (*(to) = (value))
#define FENCE() (void)0
#endif

enum {
    AHEAD_BYTES = 2048,
    PREFETCH_FROM_BYTES = 64 << 10, // of input and output together, like the next
    STREAM_FROM_BYTES = 32 << 20,
};

typedef enum reach {
    NEAR,
    PREFETCHED,
    STREAMED
} reach;

typedef struct plan {
    size_t read_bytes;
    size_t written_bytes;
} plan;

// Each step takes `reads` chunks and gives `writes`; both are even, so it moves whole cache lines.
WIDE __attribute__((always_inline)) static inline void
move_steps(const chunk *from, chunk *to, size_t steps, size_t reads, size_t writes, reach how)
{
    for (size_t step = 0; step < steps; step++, from += reads, to += writes) {
        chunk sum = {0};
#pragma GCC unroll 8
        for (size_t i = 0; i < reads; i++) {
            if (how != NEAR && i % 2 == 0) {
                __builtin_prefetch((const char *)&from[i] + AHEAD_BYTES);
            }
            sum ^= from[i];
        }
#pragma GCC unroll 8
        for (size_t i = 0; i < writes; i++) {
            if (how == STREAMED) {
                STREAM(&to[i], sum);
            } else {
                to[i] = sum;
            }
        }
    }
}

WIDE __attribute__((always_inline)) static inline void move(const qx_call *call, size_t reads,
                                                            size_t writes)
{
    const plan *sizes = call->memory;
    const chunk *from = call->inputs[0].data;
    chunk *to = call->outputs[0].data;
    const size_t steps = sizes->written_bytes / (writes * sizeof(chunk));
    const size_t total = sizes->read_bytes + sizes->written_bytes;
    if (total >= STREAM_FROM_BYTES) {
        move_steps(from, to, steps, reads, writes, STREAMED);
        FENCE();
    } else if (total >= PREFETCH_FROM_BYTES) {
        move_steps(from, to, steps, reads, writes, PREFETCHED);
    } else {
        move_steps(from, to, steps, reads, writes, NEAR);
    }
    const size_t read = steps * reads * sizeof(chunk);
    const size_t written = steps * writes * sizeof(chunk);
    const size_t left_to_read = sizes->read_bytes - read;
    const size_t left_to_write = sizes->written_bytes - written;
    memcpy((char *)to + written, (const char *)from + read,
           left_to_read < left_to_write ? left_to_read : left_to_write);
}

WIDE static qx_status run(void *self, const qx_call *call)
{
    (void)self;
    const plan *sizes = call->memory;
    if (sizes->read_bytes == 4 * sizes->written_bytes) {
        move(call, 8, 2);
    } else if (sizes->read_bytes == 2 * sizes->written_bytes) {
        move(call, 4, 2);
    } else if (sizes->read_bytes == sizes->written_bytes) {
        move(call, 2, 2);
    } else if (2 * sizes->read_bytes == sizes->written_bytes) {
        move(call, 2, 4);
    } else if (4 * sizes->read_bytes == sizes->written_bytes) {
        move(call, 2, 8);
    } else {
        return QX_UNSUPPORTED;
    }
    return QX_OK;
}

static bool supports(void *self, const qx_call *call)
{
    (void)self;
    return call->input_count == 1;
}

static size_t memory_needed(void *self, const qx_call *call)
{
    (void)self;
    (void)call;
    return sizeof(plan);
}

static qx_status prepare(void *self, const qx_call *call)
{
    (void)self;
    *(plan *)call->memory = (plan){tensor_bytes(&call->inputs[0]), tensor_bytes(&call->outputs[0])};
    return QX_OK;
}

bool open_memory(bool hold_to_avx2, entrant *peer)
{
    (void)hold_to_avx2;
    *peer = (entrant){
        .port = {sizeof(qx_port), QX_PORT_ABI_VERSION, "memory", NULL, true, run, supports,
                 memory_needed, prepare, 0},
        .outputs = COMPUTES_NOTHING,
    };
    return HAS_WIDE();
}
