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
    call->params = NULL;
    if (!qx_op_is_layer(call->op) || qx_check_call_frame(call, false) != QX_OK ||
        qx_operation_of(call->op)->check(call) != QX_OK) {
        return;
    }
    qx_params *params = arena_take(memory, 1, sizeof *params);
    int32_t *lists = arena_take(memory, qx_param_list_words(call), sizeof *lists);
    call->params = ref_derive_params(call, NULL, params, lists) ? params : NULL;
}
