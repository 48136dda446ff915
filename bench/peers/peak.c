// A port that only issues as many multiply-adds as a weighted layer has, with the best instruction
// that is exact, on registers. No product waits for another.
#include "core/layers.h"
#include "peers.h"

#if defined(__x86_64__) && defined(__GNUC__)

// A round has an instruction for each of these registers, more than two units keep in flight.
#define ROUND_INSTRUCTIONS 12
#define ROUNDS_OF(instruction)                                                                     \
    __asm__ volatile("vzeroall\n"                                                                  \
                     ".p2align 5\n"                                                                \
                     "1:\n"                                                                        \
                     ".irp r,0,1,2,3,4,5,6,7,8,9,10,11\n" instruction "\n"                         \
                     ".endr\n"                                                                     \
                     "dec %0\n"                                                                    \
                     "jnz 1b\n"                                                                    \
                     "vzeroupper"                                                                  \
                     : "+r"(rounds)                                                                \
                     :                                                                             \
                     : "cc", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7",       \
                       "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15")

static size_t count_rounds(const qx_call *call, size_t instruction_products)
{
    const size_t products = *(const size_t *)call->memory;
    return products / (ROUND_INSTRUCTIONS * instruction_products) + 1;
}

static qx_status run_avx2(void *self, const qx_call *call)
{
    (void)self;
    size_t rounds = count_rounds(call, 16);
    ROUNDS_OF("vpmaddwd %%ymm12, %%ymm13, %%ymm\\r");
    return QX_OK;
}

static qx_status run_vnni(void *self, const qx_call *call)
{
    (void)self;
    size_t rounds = count_rounds(call, 64);
    ROUNDS_OF("vpdpbusd %%zmm12, %%zmm13, %%zmm\\r");
    return QX_OK;
}

static size_t memory_needed(void *self, const qx_call *call)
{
    (void)self, (void)call;
    return sizeof(size_t);
}

static qx_status prepare(void *self, const qx_call *call)
{
    (void)self;
    if (!qx_op_is_weighted(call->op)) {
        return QX_UNSUPPORTED;
    }
    const qx_weighted_shape shape = qx_weighted_shape_of(call);
    const size_t pixels = shape.window.scatters
                              ? qx_elements_of(&call->inputs[0]) / shape.input_channels
                              : qx_elements_of(&call->outputs[0]) / shape.channels;
    *(size_t *)call->memory = pixels * qx_elements_of(&call->inputs[1]);
    return QX_OK;
}

bool open_peak(bool hold_to_avx2, entrant *peer)
{
    const bool vnni = !hold_to_avx2 && __builtin_cpu_supports("avx512vnni");
    *peer = (entrant){
        .port = {sizeof(qx_port), QX_PORT_ABI_VERSION, PEAK_PORT, NULL, true,
                 vnni ? run_vnni : run_avx2, NULL, memory_needed, prepare, 0},
        .outputs = COMPUTES_NOTHING,
    };
    return __builtin_cpu_supports("avx2");
}

#else

bool open_peak(bool hold_to_avx2, entrant *peer)
{
    (void)hold_to_avx2, (void)peer;
    return false;
}

#endif
