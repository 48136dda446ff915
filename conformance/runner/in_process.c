// Candidates that run inside the runner's own process.
#include <string.h>

#include "ref/mistakes.h"
#include "runner/exchange.h"
#include "runner/ports.h"

#define SPAN 64

// Aligned, against both ends, and two more; the offsets of those vary from case to case.
#define LIBRARY_PLACEMENTS 5

// More than any case's tensor, so only a port that asks for too much meets it.
#define MAX_SLOT_BYTES ((size_t)2 << 30)

static qx_slot take_from_arena(void *self, size_t bytes, bool for_buffer)
{
    (void)for_buffer;
    if (bytes > MAX_SLOT_BYTES) {
        return (qx_slot){0};
    }
    uint8_t *room = arena_take(self, bytes + SPAN, 1);
    return (qx_slot){room + (0 - (uintptr_t)room) % SPAN, bytes};
}

answer ask_port(const qx_port *port, const vector_case *vector, size_t placements, arena *memory)
{
    const qx_call *call = &vector->call;
    qx_tensor *tensors =
        arena_take(memory, call->input_count + call->output_count, sizeof *tensors);
    memcpy(tensors, call->inputs, call->input_count * sizeof *tensors);
    memcpy(tensors + call->input_count, call->outputs, call->output_count * sizeof *tensors);
    qx_trial trial = {
        .port = port,
        .allocator = {take_from_arena, memory},
        .span = SPAN,
        .placements = placements,
        .variation = variation_of(vector),
        .call = *call,
    };
    answer given = {.found.outcome = QX_TOO_LARGE};
    if (qx_trial_open(&trial, tensors)) {
        given.found = qx_trial_run(&trial);
    }
    given.transport_status = given.found.outcome == QX_TRIED ? VERDICT_PASS : VERDICT_TOO_LARGE;
    given.outputs = arena_take(memory, call->output_count, sizeof *given.outputs);
    for (size_t i = 0; i < call->output_count; i++) {
        given.outputs[i] = trial.call.outputs[i].data;
    }
    if (given.found.status != QX_OK && trial.reason.subject != NULL && trial.reason.cause != NULL) {
        given.detail = arena_print(memory, "%s %s", trial.reason.subject, trial.reason.cause);
    }
    return given;
}

typedef struct local_candidate {
    candidate base;
    const qx_port *port;
    size_t placements;
    builtin_port builtin;
    arena memory;
} local_candidate;

static answer ask(candidate *self, const vector_case *vector, arena *memory)
{
    const local_candidate *local = (local_candidate *)self;
    return ask_port(local->port, vector, local->placements, memory);
}

static void close_local(candidate *self)
{
    arena memory = ((local_candidate *)self)->memory;
    arena_clear(&memory);
}

candidate *candidate_of_port(const qx_port *port)
{
    arena memory = {0};
    local_candidate *local = arena_take(&memory, 1, sizeof *local);
    *local = (local_candidate){
        .base = {.option = "--port", .ask = ask, .close = close_local},
        .port = port,
        .placements = QX_EVERY_PLACEMENT(SPAN),
        .memory = memory,
    };
    local->base.name = local->base.value = port != NULL ? port->name : NULL;
    return &local->base;
}

candidate *candidate_of_builtin(const char *name, problem *trouble)
{
    local_candidate *local = (local_candidate *)candidate_of_port(NULL);
    if (!builtin_port_open(&local->builtin, name, trouble)) {
        close_local(&local->base);
        return NULL;
    }
    local->port = &local->builtin.port;
    local->base.name = local->base.value = local->port->name;
    local->base.built_in = true;
    // The reference goes element by element, so alignment means nothing to it.
    local->placements = strcmp(name, "ref") == 0 ? 1 : LIBRARY_PLACEMENTS;
    return &local->base;
}

candidate *candidate_of_mistake(const ref_mistake *mistake)
{
    local_candidate *local = (local_candidate *)candidate_of_port(NULL);
    local->base.mistake = mistake;
    local->builtin.port = ref_wrong_port(mistake);
    local->port = &local->builtin.port;
    local->base.name = local->base.value =
        arena_print(&local->memory, WRONG_PORT_PREFIX "%s", mistake->name);
    local->placements = ref_mistake_is_about_buffers(mistake) ? LIBRARY_PLACEMENTS : 1;
    return &local->base;
}
