// A case for each layer whose generator can describe a call of any size, in each of its types.
#include <string.h>

#include "buffers.h"
#include "cases.h"
#include "core/names.h"
#include "vectors/sound_call.h"

#define SIDE 64 // of the matrix that a layer gets unless it is element-wise

typedef struct typed_layer {
    qx_op op;
    qx_type type;
} typed_layer;

static workload build_sound_call(const void *recipe, arena *memory)
{
    const typed_layer *layer = recipe;
    const qx_shape shape = qx_op_is(layer->op, QX_ELEMENTWISE)
                               ? (qx_shape){1, {(size_t)SIDE * SIDE}}
                               : (qx_shape){2, {SIDE, SIDE}};
    qx_call call = gen_sound_call(layer->op, layer->type, shape, memory);
    qx_tensor *inputs = arena_copy(memory, call.inputs, call.input_count, sizeof *inputs);
    for (size_t i = 0; i < call.input_count; i++) {
        if (inputs[i].data != NULL) {
            const size_t bytes = tensor_bytes(&inputs[i]);
            inputs[i].data = memcpy(input_buffer(memory, bytes), inputs[i].data, bytes);
        }
    }
    qx_tensor *outputs = arena_copy(memory, call.outputs, call.output_count, sizeof *outputs);
    for (size_t i = 0; i < call.output_count; i++) {
        outputs[i].data = NULL;
    }
    call.inputs = inputs;
    call.outputs = outputs;
    return (workload){.call = call, .work = (double)qx_elements_of(inputs), .unit = "Gelem/s"};
}

void add_table_cases(case_list *list)
{
    for (qx_op op = 0; op < QX_OP_COUNT; op++) {
        for (qx_type type = 0; (size_t)type < qx_type_names.count; type++) {
            if (!qx_type_in(type, gen_sound_types(op))) {
                continue;
            }
            const bool usual = type == QX_I8;
            const char *name =
                arena_print(&list->memory, "%s%s%s/%d", qx_op_name(op), usual ? "" : "-",
                            usual ? "" : qx_type_name(type), SIDE * SIDE);
            const typed_layer *recipe =
                arena_copy(&list->memory, &(typed_layer){op, type}, 1, sizeof *recipe);
            case_list_add(list, (bench_case){name, "scalar", build_sound_call, recipe, 0});
        }
    }
}
