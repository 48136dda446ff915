// A sweep's inputs: their calls, and which of them rest on project rules.
#include "ref/ref.h"
#include "sweep/sweep.h"

size_t sweep_operand_count(qx_op op)
{
    return sweep_rescales(op) ? 1 : qx_input_counts(op).most;
}

qx_types sweep_input_types(qx_op op)
{
    if (sweep_rescales(op)) {
        return QX_ONLY(QX_I32);
    }
    const qx_operation *operation = qx_operation_of(op);
    const size_t operands = sweep_operand_count(op);
    if (!qx_op_is(op, QX_ELEMENTWISE) || qx_output_counts(op).most != 1 || operands > 2) {
        return 0;
    }
    const qx_types types = operation->inputs[0].types;
    if (operands == 2) {
        return types & operation->inputs[1].types & QX_BYTE_TYPES;
    }
    // Only a conversion from floats is known to be monotonic, which 2^32 inputs need.
    if (operation->is_conversion && types == QX_ONLY(QX_F32)) {
        return types;
    }
    return types & (QX_SMALL_TYPES | QX_ONLY(QX_F16) | QX_ONLY(QX_BF16));
}

uint64_t sweep_domain_size(const sweep_subject *subject)
{
    return UINT64_C(1) << qx_type_bits(subject->inputs[0].type) * sweep_operand_count(subject->op);
}

static qx_tensor with_room(qx_tensor tensor, arena *memory)
{
    tensor.shape = (qx_shape){.rank = 1, .dims = {SWEEP_BLOCK}};
    tensor.data = arena_take(memory, qx_tensor_bytes(&tensor), 1);
    return tensor;
}

sweep_block *sweep_block_new(const sweep_subject *subject, arena *memory)
{
    sweep_block *block = arena_take(memory, 1, sizeof *block);
    const bool rescales = sweep_rescales(subject->op);
    block->subject = subject;
    block->call = (qx_call){
        .size = sizeof(qx_call),
        .op = subject->op,
        .profile = subject->profile,
        .attrs = &subject->attrs,
        .input_count = qx_input_counts(subject->op).most,
        .inputs = block->inputs,
        .output_count = 1,
        .outputs = &block->output,
    };
    for (size_t i = 0; i < block->call.input_count; i++) {
        block->inputs[i] = with_room(subject->inputs[rescales ? 0 : i], memory);
    }
    block->output = with_room(subject->output, memory);
    for (size_t i = 0; rescales && i < SWEEP_BLOCK; i++) {
        ((int32_t *)block->inputs[1].data)[i] = subject->pair.multiplier;
        ((int32_t *)block->inputs[2].data)[i] = subject->pair.shift;
    }
    attach_params(&block->call, memory);
    return block;
}

// In whole groups, which compilers vectorize. The block has room for the last one.
static void count_from(uint32_t first, size_t count, uint32_t *words)
{
    enum {
        GROUP = 32
    };
    for (size_t done = 0; done < count; done += GROUP) {
        uint32_t *group = words + done;
        for (uint32_t i = 0; i < GROUP; i++) {
            group[i] = first + (uint32_t)done + i;
        }
    }
}

void sweep_block_load(sweep_block *block, uint64_t first, size_t count)
{
    block->first = first;
    block->count = count;
    block->output.shape.dims[0] = count;
    qx_tensor *in = block->inputs;
    for (size_t i = 0; i < block->call.input_count; i++) {
        in[i].shape.dims[0] = count;
    }
    if (qx_type_bits(in->type) == 32) {
        count_from((uint32_t)first, count, in->data);
        return;
    }
    const bool pairs = sweep_operand_count(block->call.op) == 2;
    for (size_t i = 0; i < count; i++) {
        const int64_t number = (int64_t)(first + i);
        qx_store_element(in[0].type, in[0].data, i, pairs ? number >> 8 : number);
        if (pairs) {
            qx_store_element(in[1].type, in[1].data, i, number);
        }
    }
}

static bool rests_on_rule(sweep_block *probe, uint64_t input)
{
    sweep_block_load(probe, input, 1);
    ref_run run = {0};
    (void)ref_compute(&probe->call, &run);
    return run.rule != NULL;
}

// The last input of the stretch that `input` is in: the numbers of one sign, or its NaNs.
static uint64_t end_of_stretch(const sweep_subject *subject, uint64_t input)
{
    const uint64_t infinity = (input & 0x80000000) | 0x7f800000;
    return subject->inputs[0].type == QX_F32 && input <= infinity ? infinity : input | 0x7fffffff;
}

// The rules of quantize and rescale are for NaN and for magnitudes beyond some bound, so within a
// stretch the answer changes at most once.
static uint64_t bisect_span(sweep_block *probe, uint64_t first, uint64_t last, bool rule)
{
    uint64_t beyond = last + 1;
    for (uint64_t next = last; beyond - first > 1; next = first + (beyond - first) / 2) {
        *(rests_on_rule(probe, next) == rule ? &first : &beyond) = next;
    }
    return first;
}

static uint64_t end_of_span(sweep_block *probe, uint64_t first, uint64_t last, bool rule)
{
    if (qx_type_bits(probe->inputs->type) == 32) {
        const uint64_t end = end_of_stretch(probe->subject, first);
        return bisect_span(probe, first, end < last ? end : last, rule);
    }
    while (first < last && rests_on_rule(probe, first + 1) == rule) {
        first++;
    }
    return first;
}

bool sweep_plan_make(sweep_plan *plan, const sweep_subject *subject, uint64_t first, uint64_t last,
                     arena *memory, problem *trouble)
{
    *plan = (sweep_plan){.subject = subject};
    sweep_block *probe = sweep_block_new(subject, memory);
    qx_reason reason = {.subject = "the call", .cause = "is not defined"};
    probe->call.reason = &reason;
    sweep_block_load(probe, first, 1);
    if (ref_compute(&probe->call, &(ref_run){0}) != QX_OK) {
        return PROBLEM(trouble, "%s in profile %s: %s %s", qx_op_name(subject->op),
                       qx_profile_name(subject->profile), reason.subject, reason.cause);
    }
    // One for each input of a small domain at worst; a large one has two for each stretch.
    plan->spans = arena_take(memory, 1 << 16, sizeof *plan->spans);
    while (first <= last) {
        const bool rule = rests_on_rule(probe, first);
        const uint64_t end = end_of_span(probe, first, last, rule);
        plan->spans[plan->span_count++] = (sweep_span){first, end - first + 1, rule};
        first = end + 1;
    }
    return true;
}
