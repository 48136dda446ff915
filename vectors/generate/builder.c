// The case builder.
#include "builder.h"

#include <assert.h>

#include "operation.h"
#include "ref/ref.h"

void gen_begin(gen_builder *b, qx_op op, qx_profile profile, gen_random random, size_t number)
{
    // The tensors are most of the builder, and each is written when it is added.
    memset(b, 0, offsetof(gen_builder, inputs));
    b->random = random;
    b->number = number;
    b->combinations = 1;
    b->operation = gen_operation_of(op);
    b->call = (qx_call){.size = sizeof(qx_call),
                        .op = op,
                        .profile = profile,
                        .attrs = &b->attrs,
                        .inputs = b->inputs,
                        .outputs = b->outputs};
    b->attrs = (qx_attrs)QX_ATTRS_INIT;
}

size_t gen_turn(gen_builder *b, size_t count)
{
    // A digit of the number in mixed radix, turned by the lower digits.
    const size_t choice = (b->number / b->combinations + b->number % b->combinations) % count;
    b->combinations *= count;
    return choice;
}

qx_type gen_type_turn(gen_builder *b, qx_types types)
{
    static const qx_type order[] = {QX_I8,  QX_U8,   QX_I16, QX_I4,  QX_I32, QX_I64,
                                    QX_F16, QX_BF16, QX_F32, QX_F64, QX_BOOL};
    qx_type members[QX_COUNT_OF(order)] = {QX_ABSENT};
    size_t count = 0;
    for (size_t i = 0; i < QX_COUNT_OF(order); i++) {
        if (qx_type_in(order[i], types)) {
            members[count++] = order[i];
        }
    }
    assert(count > 0);
    return members[gen_turn(b, count)];
}

size_t gen_count_types(qx_types types)
{
    size_t count = 0;
    for (; types != 0; types &= types - 1) {
        count++;
    }
    return count;
}

qx_tensor gen_plain(qx_type type, qx_shape shape)
{
    return (qx_tensor){.type = type, .shape = shape};
}

qx_tensor gen_list(qx_type type, size_t length)
{
    return gen_plain(type, (qx_shape){1, {length}});
}

static void *take_data(gen_builder *b, const qx_tensor *tensor)
{
    return arena_take(&b->memory, qx_bytes_of(tensor->type, qx_elements_of(tensor)), 1);
}

qx_tensor *gen_input(gen_builder *b, qx_tensor description)
{
    assert(b->call.input_count < QX_MAX_INPUTS);
    const size_t index = b->call.input_count++;
    const bool read = description.type != QX_ABSENT && qx_op_reads_data(b->call.op, index);
    description.data = read ? take_data(b, &description) : NULL;
    b->inputs[index] = description;
    return &b->inputs[index];
}

qx_tensor *gen_output(gen_builder *b, qx_tensor description)
{
    assert(b->call.output_count < QX_MAX_OUTPUTS);
    const size_t index = b->call.output_count++;
    description.data = take_data(b, &description);
    b->outputs[index] = description;
    return &b->outputs[index];
}

vector_case gen_finish(gen_builder *b, const char *id)
{
    ref_run run = {0};
    const qx_status error = ref_compute(&b->call, &run);
    for (size_t i = 0; error != QX_OK && i < b->call.output_count; i++) {
        b->outputs[i].data = NULL;
    }
    attach_params(&b->call, &b->memory);
    run.rule = run.rule != NULL ? run.rule : b->rule;
    return (vector_case){
        .id = id,
        .why = b->why,
        .source = source_of_values(&b->call, run.rule, &b->memory),
        .call = b->call,
        .error = error,
    };
}

bool gen_is_runtime_behaviour(const gen_builder *b)
{
    ref_run run = {0};
    return ref_compute(&b->call, &run) == QX_OK && run.rule == NULL;
}
