// Candidates that run inside the runner's own process.
#include <string.h>

#include "conformance/candidate.h"
#include "conformance/ports.h"

#define SPAN 64

// Aligned, against both ends, and two more; the offsets of those vary from case to case.
#define LIBRARY_PLACEMENTS 5

static qx_slot take_slot(arena *memory, size_t bytes)
{
    const size_t size = qx_slot_size(bytes, SPAN);
    uint8_t *room = arena_take(memory, size + SPAN, 1);
    return (qx_slot){room + (0 - (uintptr_t)room) % SPAN, size};
}

answer ask_port(const qx_port *port, const vector_case *vector, size_t placements, arena *memory)
{
    const size_t inputs = vector->call.input_count;
    const size_t count = inputs + vector->call.output_count;
    qx_tensor *tensors = arena_take(memory, count, sizeof *tensors);
    qx_slot *slots = arena_take(memory, count + 1, sizeof *slots);
    for (size_t i = 0; i < count; i++) {
        tensors[i] = i < inputs ? vector->call.inputs[i] : vector->call.outputs[i - inputs];
        const bool has_data = i >= inputs || qx_op_reads_data(vector->call.op, i);
        slots[i] = take_slot(memory, has_data ? qx_tensor_bytes(&tensors[i]) : 0);
        if (i >= inputs) {
            tensors[i].data = slots[i].start; // a port never sees the expected values
        }
    }
    qx_reason reason = {0};
    qx_trial trial = {
        .port = port,
        .call = vector->call,
        .tensors = tensors,
        .slots = slots,
        .span = SPAN,
        .placements = placements,
        .variation = qx_digest(QX_DIGEST_START, vector->id, strlen(vector->id)),
    };
    trial.call.inputs = tensors;
    trial.call.outputs = tensors + inputs;
    trial.call.reason = &reason;
    if (port->supports != NULL && !port->supports(port->self, &trial.call)) {
        return (answer){.found.status = QX_UNSUPPORTED};
    }
    trial.call.memory_size =
        port->memory_needed != NULL ? port->memory_needed(port->self, &trial.call) : 0;
    slots[count] = take_slot(memory, trial.call.memory_size);

    answer given = {.found = qx_trial_run(&trial)};
    for (size_t i = inputs; i < count; i++) {
        given.outputs[i - inputs] = tensors[i].data;
    }
    if (given.found.status != QX_OK && reason.subject != NULL && reason.cause != NULL) {
        given.detail = arena_print(memory, "%s %s", reason.subject, reason.cause);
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
