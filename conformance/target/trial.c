// Runs one call in guarded, poisoned and shifted buffers.
#include "conformance/trial.h"

#include "core/elements.h"
#include "core/operations.h"

#define GUARD 0xc3

size_t qx_tensor_bytes(const qx_tensor *tensor)
{
    size_t bytes = 0;
    return qx_byte_count(tensor->type, &tensor->shape, &bytes) == QX_OK ? bytes : 0;
}

qx_slot qx_take_from_block(void *self, size_t bytes, bool for_buffer)
{
    qx_slot *left = self;
    const size_t alignment = for_buffer ? QX_MEMORY_ALIGNMENT : 8;
    const size_t skipped = (0 - (uintptr_t)left->start) % alignment;
    if (skipped > left->size || bytes > left->size - skipped) {
        return (qx_slot){0};
    }
    const qx_slot taken = {left->start + skipped, bytes};
    *left = (qx_slot){taken.start + bytes, left->size - skipped - bytes};
    return taken;
}

uint32_t qx_digest(uint32_t digest, const void *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        digest = (digest ^ ((const uint8_t *)bytes)[i]) * 16777619U;
    }
    return digest;
}

// Four bytes a step, for buffers. The rotation keeps two changes of a top bit from cancelling.
static uint32_t digest_by_words(uint32_t digest, const uint8_t *bytes, size_t count)
{
    for (; count >= sizeof digest; count -= sizeof digest, bytes += sizeof digest) {
        uint32_t word = 0;
        memcpy(&word, bytes, sizeof word);
        digest = ((digest << 13 | digest >> 19) ^ word) * 2654435761U;
    }
    return qx_digest(digest, bytes, count);
}

// One of the trial's buffers: a tensor's data or the port's memory.
typedef struct buffer {
    void **data;
    size_t bytes;
    size_t alignment;
} buffer;

static size_t tensor_count(const qx_trial *trial)
{
    return trial->call.input_count + trial->call.output_count;
}

// `data` is NULL for an input that has only a description.
static buffer buffer_at(qx_trial *trial, size_t index)
{
    if (index == tensor_count(trial)) {
        return (buffer){&trial->call.memory, trial->call.memory_size, QX_MEMORY_ALIGNMENT};
    }
    qx_tensor *tensor = &trial->tensors[index];
    const bool is_input = index < trial->call.input_count;
    if (tensor->type == QX_ABSENT || (is_input && !qx_op_reads_data(trial->call.op, index))) {
        return (buffer){0};
    }
    return (buffer){&tensor->data, qx_tensor_bytes(tensor), qx_bytes_of(tensor->type, 1)};
}

// Room for a span of guard bytes on each side, at any offset.
static bool take_slot(qx_trial *trial, size_t index, size_t bytes)
{
    const size_t span = trial->span;
    if (bytes > PTRDIFF_MAX - 4 * span) {
        return false;
    }
    trial->slots[index] =
        trial->allocator.take(trial->allocator.self, ((bytes + span - 1) / span + 3) * span, true);
    return trial->slots[index].start != NULL;
}

bool qx_trial_open(qx_trial *trial, qx_tensor *tensors)
{
    trial->tensors = tensors;
    trial->call.inputs = tensors;
    trial->call.outputs = tensors + trial->call.input_count;
    trial->call.reason = &trial->reason;
    trial->reason = (qx_reason){0};
    const size_t count = tensor_count(trial);
    trial->slots =
        (void *)trial->allocator.take(trial->allocator.self, (count + 1) * sizeof(qx_slot), false)
            .start;
    for (size_t i = 0; trial->slots != NULL && i < count; i++) {
        const buffer held = buffer_at(trial, i);
        if (held.data == NULL) {
            tensors[i].data = NULL;
        } else if (!take_slot(trial, i, held.bytes)) {
            return false;
        } else if (i >= trial->call.input_count || *held.data == NULL) {
            *held.data = trial->slots[i].start; // so a port never sees the expected values
        }
    }
    return trial->slots != NULL;
}

static size_t offset_in_slot(const qx_trial *trial, size_t placement, size_t index, buffer moved)
{
    const size_t span = trial->span;
    if (placement == 0) {
        return span;
    }
    if (placement == 1) {
        return (trial->slots[index].size - moved.bytes) / moved.alignment * moved.alignment;
    }
    if (placement == 2) {
        return 0;
    }
    // An odd stride visits every offset; each buffer has its own start and stride.
    const uint32_t mixed = qx_digest(trial->variation, &(uint8_t){(uint8_t)index}, 1);
    const size_t step = (mixed >> 8) + placement * (mixed >> 20 | 1);
    return span + step * moved.alignment % span;
}

static size_t at_most(size_t value, size_t limit)
{
    return value < limit ? value : limit;
}

// The guard bytes on each side of a buffer: a span of them, or as many as the slot has room for.
static void guards_of(const qx_trial *trial, size_t index, buffer held, qx_slot guards[2])
{
    const qx_slot *slot = &trial->slots[index];
    uint8_t *data = *held.data;
    const size_t offset = (size_t)(data - slot->start);
    const size_t before = at_most(offset, trial->span);
    guards[0] = (qx_slot){data - before, before};
    guards[1] =
        (qx_slot){data + held.bytes, at_most(slot->size - offset - held.bytes, trial->span)};
}

static bool holds_only(const uint8_t *bytes, size_t count, uint8_t value)
{
    uint8_t difference = 0;
    for (size_t i = 0; i < count; i++) {
        difference |= bytes[i] ^ value;
    }
    return difference == 0;
}

static void place_buffers(qx_trial *trial, size_t placement)
{
    for (size_t i = 0; i <= tensor_count(trial); i++) {
        const buffer moved = buffer_at(trial, i);
        if (moved.data == NULL) {
            continue;
        }
        uint8_t *target = trial->slots[i].start + offset_in_slot(trial, placement, i, moved);
        if (i >= trial->call.input_count) {
            memset(target, placement % 2 == 0 ? QX_POISON : QX_OTHER_POISON, moved.bytes);
        } else if (moved.bytes != 0) {
            memmove(target, *moved.data, moved.bytes);
        }
        *moved.data = target;
        qx_slot guards[2];
        guards_of(trial, i, moved, guards);
        memset(guards[0].start, GUARD, guards[0].size);
        memset(guards[1].start, GUARD, guards[1].size);
    }
}

static uint32_t digest_of(qx_trial *trial, size_t first, size_t end)
{
    uint32_t digest = QX_DIGEST_START;
    for (size_t i = first; i < end; i++) {
        const buffer held = buffer_at(trial, i);
        if (held.data != NULL) {
            digest = digest_by_words(digest, *held.data, held.bytes);
        }
    }
    return digest;
}

static qx_misdeed find_stray_writes(qx_trial *trial, qx_status status, uint8_t poison, size_t *slot)
{
    for (size_t i = 0; i <= tensor_count(trial); i++) {
        const buffer held = buffer_at(trial, i);
        if (held.data == NULL) {
            continue;
        }
        *slot = i;
        qx_slot guards[2];
        guards_of(trial, i, held, guards);
        if (!holds_only(guards[0].start, guards[0].size, GUARD)) {
            return QX_MISDEED_WROTE_BEFORE;
        }
        if (!holds_only(guards[1].start, guards[1].size, GUARD)) {
            return QX_MISDEED_WROTE_AFTER;
        }
        const bool is_output = i >= trial->call.input_count && i < tensor_count(trial);
        if (is_output && status != QX_OK && !holds_only(*held.data, held.bytes, poison)) {
            return QX_MISDEED_WROTE_ON_REFUSAL;
        }
    }
    return QX_MISDEED_NONE;
}

// What a port leaves in the spare half of an i4 tensor's last byte is no part of its answer.
static uint32_t digest_of_answer(qx_trial *trial, qx_status status)
{
    if (status != QX_OK) {
        return (uint32_t)status;
    }
    for (size_t i = trial->call.input_count; i < tensor_count(trial); i++) {
        const qx_tensor *output = &trial->tensors[i];
        if (output->type == QX_I4 && qx_elements_of(output) % 2 == 1) {
            qx_store_element(QX_I4, output->data, qx_elements_of(output), 0);
        }
    }
    return digest_of(trial, trial->call.input_count, tensor_count(trial));
}

static qx_status prepare_and_run(const qx_trial *trial)
{
    const qx_port *port = trial->port;
    const qx_status status =
        port->prepare != NULL ? port->prepare(port->self, &trial->call) : QX_OK;
    return status == QX_OK ? port->run(port->self, &trial->call) : status;
}

// A second run on what was prepared, over the other poison.
static bool answers_alike_again(qx_trial *trial, uint32_t first_answer, qx_findings *found)
{
    for (size_t i = trial->call.input_count; i < tensor_count(trial); i++) {
        memset(trial->tensors[i].data, QX_OTHER_POISON, qx_tensor_bytes(&trial->tensors[i]));
    }
    found->status = trial->port->run(trial->port->self, &trial->call);
    return digest_of_answer(trial, found->status) == first_answer;
}

static qx_findings try_placements(qx_trial *trial)
{
    const size_t inputs = trial->call.input_count;
    const uint32_t inputs_before = digest_of(trial, 0, inputs);
    qx_findings found = {0};
    uint32_t first_answer = 0;
    for (size_t placement = 0; placement < trial->placements; placement++) {
        place_buffers(trial, placement);
        found.input_offset = (uintptr_t)trial->tensors[0].data % trial->span;
        found.output_offset = (uintptr_t)trial->tensors[inputs].data % trial->span;
        found.status = prepare_and_run(trial);
        found.misdeed = find_stray_writes(
            trial, found.status, placement % 2 == 0 ? QX_POISON : QX_OTHER_POISON, &found.slot);
        if (found.misdeed != QX_MISDEED_NONE) {
            break;
        }
        const uint32_t answer = digest_of_answer(trial, found.status);
        first_answer = placement == 0 ? answer : first_answer;
        if (digest_of(trial, 0, inputs) != inputs_before) {
            found.misdeed = QX_MISDEED_CHANGED_INPUT;
        } else if (answer != first_answer) {
            found.misdeed = QX_MISDEED_ALIGNMENT;
        } else if (placement == 0 && found.status == QX_OK &&
                   !answers_alike_again(trial, answer, &found)) {
            found.misdeed = QX_MISDEED_UNSTABLE;
        }
        if (found.misdeed != QX_MISDEED_NONE || found.status != QX_OK) {
            break;
        }
    }
    return found;
}

qx_findings qx_trial_run(qx_trial *trial)
{
    const qx_port *port = trial->port;
    qx_call *call = &trial->call;
    if (port->supports != NULL && !port->supports(port->self, call)) {
        return (qx_findings){.status = QX_UNSUPPORTED};
    }
    call->memory_size = port->memory_needed != NULL ? port->memory_needed(port->self, call) : 0;
    if (!take_slot(trial, tensor_count(trial), call->memory_size)) {
        return (qx_findings){.outcome = QX_TOO_LARGE};
    }
    return try_placements(trial);
}

static void reverse_between(uint8_t *start, uint8_t *end)
{
    for (; end - start > 1; start++) {
        const uint8_t byte = *start;
        *start = *--end;
        *end = byte;
    }
}

// Rotates the slots, which adjoin one another up to `end`, so that this one comes last.
static void move_slot_last(qx_trial *trial, size_t index, uint8_t *end)
{
    const qx_slot moved = trial->slots[index];
    uint8_t *rest = moved.start + moved.size;
    reverse_between(moved.start, rest);
    reverse_between(rest, end);
    reverse_between(moved.start, end);
    for (size_t i = 0; i <= tensor_count(trial); i++) {
        const buffer held = buffer_at(trial, i);
        if (held.data != NULL && trial->slots[i].start >= moved.start) {
            const ptrdiff_t distance = i == index ? end - rest : moved.start - rest;
            trial->slots[i].start += distance;
            *held.data = (uint8_t *)*held.data + distance;
        }
    }
}

qx_over_read qx_trial_run_at_edge(qx_trial *trial, qx_slot spare, const qx_agent_guard *guard,
                                  qx_findings *found)
{
    qx_over_read first = {0};
    if (found->outcome != QX_TRIED || found->status == QX_UNSUPPORTED ||
        found->misdeed != QX_MISDEED_NONE) {
        return first;
    }
    const size_t inputs = trial->call.input_count;
    const uint32_t first_answer = digest_of_answer(trial, found->status);
    const size_t room = spare.size - spare.size % QX_MEMORY_ALIGNMENT;
    for (size_t i = 0; i < inputs && found->misdeed == QX_MISDEED_NONE; i++) {
        const buffer moved = buffer_at(trial, i);
        if (moved.data == NULL) {
            continue;
        }
        if (moved.bytes > room) {
            move_slot_last(trial, i, spare.start); // so that the input overwrites only itself
        }
        void *home = *moved.data;
        *moved.data = memmove(spare.start + room - moved.bytes, home, moved.bytes);
        found->input_offset = (uintptr_t)trial->tensors[0].data % trial->span;
        if (guard != NULL) {
            guard->begin(guard->self);
        }
        found->status = prepare_and_run(trial);
        const uintptr_t address = guard != NULL ? guard->end(guard->self) : 0;
        if (address != 0 && first.address == 0) {
            first = (qx_over_read){address, i, address - (uintptr_t)(spare.start + room) + 1};
        }
        *moved.data = memmove(home, *moved.data, moved.bytes);
        if (digest_of_answer(trial, found->status) != first_answer) {
            found->misdeed = QX_MISDEED_ALIGNMENT;
        }
    }
    return first;
}
