// Questions about a case.
#include "vectors/case.h"

#include <string.h>

#include "ref/ref.h"

bool case_rests_on_project_rule(const vector_case *vector)
{
    return vector->source != NULL &&
           strncmp(vector->source, CASE_PROJECT_RULE, strlen(CASE_PROJECT_RULE)) == 0;
}

void attach_params(qx_call *call, arena *memory)
{
    if (!qx_op_is_layer(call->op) || qx_check_description(call) != QX_OK) {
        call->params = NULL;
        return;
    }
    qx_params *params = arena_take(memory, 1, sizeof *params);
    int32_t *lists = arena_take(memory, qx_param_list_words(call), sizeof *lists);
    call->params = ref_derive_params(call, params, lists) ? params : NULL;
}

vector_case case_of_call(const qx_call *call, arena *memory)
{
    qx_tensor *outputs = arena_copy(memory, call->outputs, call->output_count, sizeof *outputs);
    for (size_t i = 0; i < call->output_count; i++) {
        size_t bytes = 0;
        (void)qx_byte_count(outputs[i].type, &outputs[i].shape, &bytes);
        outputs[i].data = arena_take(memory, bytes, 1);
    }
    vector_case vector = {.call = *call, .source = "qexact reference"};
    vector.call.outputs = outputs;
    ref_run run = {0};
    vector.error = ref_compute(&vector.call, &run);
    for (size_t i = 0; vector.error != QX_OK && i < call->output_count; i++) {
        outputs[i].data = NULL;
    }
    if (run.rule != NULL) {
        vector.source = arena_print(memory, CASE_PROJECT_RULE ": %s", run.rule);
    }
    attach_params(&vector.call, memory);
    return vector;
}
