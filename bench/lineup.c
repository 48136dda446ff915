// Opens the reference, the library and the peers.
#include "lineup.h"

#include <string.h>

#include "base/thread_pool.h"
#include "buffers.h"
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
    open_memory,   open_peak,
};

static void add_library(lineup *ports, qx_context *context, const char *name)
{
    entrant *next = &ports->entrants[ports->count++];
    *next = (entrant){.port = qx_library_port(context), .outputs = MUST_MATCH, .context = context};
    next->port.name = name;
}

// A user's port may be a work in progress, so its differences are only counted.
static bool add_own(lineup *ports, builtin_port *own, const char *name, problem *trouble)
{
    *own = (builtin_port){0};
    if (names_shared_object(name) ? load_port(name, &own->port, trouble) == NULL
                                  : !builtin_port_open(own, name, trouble)) {
        problem_locate(trouble, "--port %s", name);
        return false;
    }
    for (size_t i = 0; i < ports->count; i++) {
        if (strcmp(ports->entrants[i].port.name, own->port.name) == 0) {
            return !names_shared_object(name) ||
                   PROBLEM(trouble, "--port %s: another port is named %s", name, own->port.name);
        }
    }
    ports->entrants[ports->count++] = (entrant){.port = own->port, .outputs = MAY_DIFFER};
    return true;
}

bool lineup_open(lineup *ports, const options *chosen, problem *trouble)
{
    const bool hold_to_avx2 = chosen->avx2;
    if (!thread_pool_start(chosen->threads, trouble)) {
        return false;
    }
    require_room_for_peers(NULL);
    if (qx_context_init(&ports->scalar, "scalar") != QX_OK) {
        return PROBLEM(trouble, "this build has no scalar back end");
    }
    if (qx_context_init(&ports->best, hold_to_avx2 ? "avx2" : NULL) != QX_OK) {
        return PROBLEM(trouble, "--avx2: this processor or this build has no AVX2");
    }
    ports->alone = ports->best;
    lend_thread_pool(&ports->best);
    ports->entrants[0] = (entrant){.port = ref_port, .outputs = MUST_MATCH};
    ports->count = 1;
    add_library(ports, &ports->scalar, "scalar");
    add_library(ports, &ports->best, "lib");
    if (thread_pool_size() > 1) {
        add_library(ports, &ports->alone, "lib-1");
    }
    for (size_t i = 0; i < sizeof peers / sizeof peers[0]; i++) {
        if (peers[i](hold_to_avx2, &ports->entrants[ports->count])) {
            ports->count++;
        }
    }
    for (size_t i = 0; i < chosen->port_count; i++) {
        if (!add_own(ports, &ports->own[i], chosen->ports[i], trouble)) {
            return false;
        }
    }
    return true;
}
