// Ports take turns at short samples and each keeps its fastest, so that a busy machine, which only
// ever adds time, treats them alike.
#include "measure.h"

#include <math.h>
#include <time.h>

#include "base/thread_pool.h"
#include "buffers.h"
#include "core/elements.h"

enum {
    ROUNDS = 1000,
    FEWEST_SAMPLES = 3,
    SAMPLES_A_TURN_WITH_THREADS = 10
};

static const double sample_ns = 50e3; // a thousand times the cost of reading the clock
static const double cold_ns = 5e6;    // a run this long gains nothing from a warm cache

typedef struct lane {
    const entrant *who;
    qx_call call;
    bool prepared;
    double best_ns;
    double spent_ns;
    size_t differing;
} lane;

double now_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static qx_status time_runs(lane *track, size_t runs)
{
    const qx_port *port = &track->who->port;
    qx_status status = QX_OK;
    const double start = now_ns();
    for (size_t i = 0; i < runs && status == QX_OK; i++) {
        status = port->run(port->self, &track->call);
    }
    const double elapsed = now_ns() - start;
    track->best_ns = fmin(track->best_ns, fmax(elapsed, 1) / (double)runs);
    track->spent_ns += elapsed;
    return status;
}

static qx_tensor *fresh_outputs(const qx_call *call, arena *memory)
{
    qx_tensor *outputs = arena_copy(memory, call->outputs, call->output_count, sizeof *outputs);
    for (size_t i = 0; i < call->output_count; i++) {
        outputs[i].data = output_buffer(memory, tensor_bytes(&outputs[i]));
    }
    return outputs;
}

// Prepares the call and runs it once, on outputs that no longer hold another port's answer.
static qx_status start(lane *track, arena *memory)
{
    const qx_port *port = &track->who->port;
    qx_call *call = &track->call;
    if (port->supports != NULL && !port->supports(port->self, call)) {
        return QX_UNSUPPORTED;
    }
    call->memory_size = port->memory_needed != NULL ? port->memory_needed(port->self, call) : 0;
    call->memory = input_buffer(memory, call->memory_size);
    require_room_for_peers(call);
    const qx_status status = port->prepare != NULL ? port->prepare(port->self, call) : QX_OK;
    if (status != QX_OK) {
        return status;
    }
    track->prepared = true;
    for (size_t i = 0; i < call->output_count; i++) {
        memset(call->outputs[i].data, 0xa5, tensor_bytes(&call->outputs[i]));
    }
    return time_runs(track, 1);
}

static size_t count_differing(const qx_call *got, const qx_tensor *wanted)
{
    size_t differing = 0;
    for (size_t t = 0; t < got->output_count; t++) {
        const qx_tensor *output = &got->outputs[t];
        const bool same = memcmp(output->data, wanted[t].data, tensor_bytes(output)) == 0;
        const size_t count = same ? 0 : qx_elements_of(output);
        for (size_t i = 0; i < count; i++) {
            differing += qx_load_element(output->type, output->data, i) !=
                         qx_load_element(output->type, wanted[t].data, i);
        }
    }
    return differing;
}

static bool refused(const lane *track, qx_status status, problem *trouble)
{
    return PROBLEM(trouble, "port %s refuses the call: %s", track->who->port.name,
                   qx_status_name(status));
}

// A lane whose port doesn't support the call is left with an infinite time.
static bool check(lane *lanes, size_t count, arena *memory, problem *trouble)
{
    for (size_t i = 0; i < count; i++) {
        lane *track = &lanes[i];
        const qx_status status = start(track, memory);
        if (status == QX_UNSUPPORTED && track->who->outputs != MUST_MATCH) {
            track->best_ns = INFINITY;
            continue;
        }
        if (status != QX_OK) {
            return refused(track, status, trouble);
        }
        if (track->who->write_outputs != NULL) {
            track->who->write_outputs(&track->call);
        }
        if (track->who->outputs != COMPUTES_NOTHING) {
            track->differing = count_differing(&track->call, lanes[0].call.outputs);
        }
        if (track->differing > 0 && track->who->outputs == MUST_MATCH) {
            return PROBLEM(trouble, "port %s differs from the reference in %zu of its elements",
                           track->who->port.name, track->differing);
        }
    }
    return true;
}

// The single run brings the data back into the cache after the other ports' turns. A pool's threads
// have fallen asleep by then, and need a few runs to get back to speed.
static qx_status sample(lane *track)
{
    const bool cold = track->best_ns >= cold_ns;
    qx_status status = cold ? QX_OK : time_runs(track, 1);
    const size_t samples = !cold && thread_pool_size() > 1 ? SAMPLES_A_TURN_WITH_THREADS : 1;
    for (size_t i = 0; i < samples && status == QX_OK; i++) {
        status = time_runs(track, (size_t)ceil(sample_ns / track->best_ns));
    }
    return status;
}

// A port sits out rounds while it is ahead of its budget, so a slow one's few samples are spread
// over the same stretch of time as a fast one's many. From `longest_ns` a run isn't repeated.
static bool race(lane *lanes, size_t count, double budget_ns, double longest_ns, problem *trouble)
{
    for (size_t round = 1; round <= ROUNDS; round++) {
        for (size_t i = 0; i < count; i++) {
            lane *track = &lanes[i];
            const bool affordable = track->best_ns < longest_ns;
            const double allowed = fmax(budget_ns, (double)FEWEST_SAMPLES * track->best_ns);
            if (!affordable || track->spent_ns > allowed * (double)round / (double)ROUNDS) {
                continue;
            }
            const qx_status status = sample(track);
            if (status != QX_OK) {
                return refused(track, status, trouble);
            }
        }
    }
    return true;
}

bool measure(const qx_call *call, const entrant *entrants, size_t count, double budget_ns,
             measurements *results, problem *trouble)
{
    arena memory = {0};
    const qx_tensor *wanted = fresh_outputs(call, &memory);
    const qx_tensor *shared = fresh_outputs(call, &memory);
    lane lanes[MAX_ENTRANTS];
    for (size_t i = 0; i < count; i++) {
        lanes[i] = (lane){.who = &entrants[i], .call = *call, .best_ns = INFINITY};
        lanes[i].call.outputs = i == 0 ? wanted : shared;
    }
    const bool ok = check(lanes, count, &memory, trouble) &&
                    race(lanes, count, budget_ns, 2 * budget_ns, trouble);
    results->count = 0;
    for (size_t i = 0; i < count; i++) {
        const lane *track = &lanes[i];
        if (isfinite(track->best_ns)) {
            results->of[results->count++] =
                (measurement){track->who, track->best_ns, track->differing};
        }
        if (track->prepared && track->who->release != NULL) {
            track->who->release(&track->call);
        }
    }
    arena_clear(&memory);
    return ok;
}

static bool check_against(const workload *load, const entrant *judge, const entrant *who,
                          lane *track, arena *memory, problem *trouble)
{
    lane pair[] = {{.who = judge, .call = load->call, .best_ns = INFINITY},
                   {.who = who, .call = load->call, .best_ns = INFINITY}};
    qx_tensor *outputs = fresh_outputs(&load->call, memory);
    outputs[0].data = (char *)outputs[0].data + load->output_offset;
    pair[0].call.outputs = fresh_outputs(&load->call, memory);
    pair[1].call.outputs = outputs;
    const bool ok = check(pair, 2, memory, trouble);
    *track = pair[1];
    track->spent_ns = 0;
    return ok && (track->differing == 0 ||
                  PROBLEM(trouble, "port %s differs from %s in %zu of its elements", who->port.name,
                          judge->port.name, track->differing));
}

bool measure_in_turns(const workload *loads, size_t count, const entrant *judge, const entrant *who,
                      double budget_ns, double *ns, size_t *failed, problem *trouble)
{
    arena memory = {0};
    entrant counted = *who;
    counted.outputs = MAY_DIFFER;
    lane *lanes = arena_take(&memory, count, sizeof *lanes);
    bool ok = true;
    for (size_t i = 0; i < count && ok; i++) {
        *failed = i;
        ok = check_against(&loads[i], judge, &counted, &lanes[i], &memory, trouble);
    }
    ok = ok && race(lanes, count, budget_ns, INFINITY, trouble);
    for (size_t i = 0; i < count; i++) {
        ns[i] = lanes[i].best_ns;
    }
    arena_clear(&memory);
    return ok;
}
