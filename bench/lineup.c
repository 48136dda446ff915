// Opens the reference, the library and the peers.
#include "lineup.h"

#include "conformance/library_port.h"
#include "peers/peers.h"
#include "ref/ref.h"

static peer_opener *const peers[] = {
    open_naive,
#ifdef BENCH_WITH_XNNPACK
    open_xnnpack,
#endif
#ifdef BENCH_WITH_ONEDNN
    open_onednn,
#endif
#ifdef BENCH_WITH_GEMMLOWP
    open_gemmlowp,
#endif
#ifdef BENCH_WITH_SGEMM
    open_sgemm,
#endif
    open_memory,
    open_peak,
};

static void add_exact(lineup *ports, qx_port port, const char *name)
{
    port.name = name;
    ports->entrants[ports->count++] = (entrant){.port = port, .outputs = MUST_MATCH};
}

bool lineup_open(lineup *ports, bool hold_to_avx2, problem *trouble)
{
    if (qx_context_init(&ports->scalar, "scalar") != QX_OK) {
        return PROBLEM(trouble, "this build has no scalar back end");
    }
    if (qx_context_init(&ports->best, hold_to_avx2 ? "avx2" : NULL) != QX_OK) {
        return PROBLEM(trouble, "--avx2: this processor or this build has no AVX2");
    }
    ports->count = 0;
    add_exact(ports, ref_port, "ref");
    add_exact(ports, qx_library_port(&ports->scalar), "scalar");
    add_exact(ports, qx_library_port(&ports->best), "lib");
    for (size_t i = 0; i < sizeof peers / sizeof peers[0]; i++) {
        if (peers[i](hold_to_avx2, &ports->entrants[ports->count])) {
            ports->count++;
        }
    }
    return true;
}
