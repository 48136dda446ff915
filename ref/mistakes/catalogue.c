// Lists the mistakes, and computes a call with one of them.
#include <stdlib.h>

#include "groups.h"

static const ref_group *const groups[] = {
    &ref_rounding_mistakes, &ref_clamping_mistakes,  &ref_zero_point_mistakes,
    &ref_stride_mistakes,   &ref_parameter_mistakes, &ref_layer_mistakes,
};

// Leaves *index counting from the start of the group.
static const ref_group *group_at(size_t *index)
{
    for (size_t g = 0; g < QX_COUNT_OF(groups); g++) {
        if (*index < groups[g]->count) {
            return groups[g];
        }
        *index -= groups[g]->count;
    }
    return NULL;
}

const ref_mistake *ref_mistake_at(size_t index)
{
    const ref_group *group = group_at(&index);
    return group != NULL ? &group->mistakes[index] : NULL;
}

const char *ref_mistake_group(size_t index)
{
    const ref_group *group = group_at(&index);
    return group != NULL ? group->name : NULL;
}

const ref_mistake *ref_mistake_named(const char *name)
{
    size_t index = 0;
    while (ref_mistake_at(index) != NULL && strcmp(ref_mistake_at(index)->name, name) != 0) {
        index++;
    }
    return ref_mistake_at(index);
}

void ref_recode_input(ref_misreading *copy, size_t input, qx_type type,
                      int64_t (*read)(const qx_tensor *old, size_t element))
{
    qx_tensor *tensor = &copy->inputs[input];
    const size_t count = qx_elements_of(tensor);
    copy->recoded = calloc(qx_bytes_of(type, count) + 1, 1);
    if (copy->recoded == NULL) {
        copy->call.size = 0; // so that the call is refused
        return;
    }
    for (size_t i = 0; i < count; i++) {
        qx_store_element(type, copy->recoded, i, read(tensor, i));
    }
    tensor->type = type;
    tensor->data = copy->recoded;
}

static qx_status compute_everywhere(const ref_mistake *mistake, const qx_call *call,
                                    ref_trace *trace)
{
    ref_misreading copy = {.call = *call,
                           .attrs = *call->attrs,
                           .inputs = malloc(call->input_count * sizeof(qx_tensor))};
    if (copy.inputs == NULL) {
        return QX_ERROR_MEMORY;
    }
    copy.call.inputs = memcpy(copy.inputs, call->inputs, call->input_count * sizeof(qx_tensor));
    copy.call.attrs = &copy.attrs;
    if (mistake->misread != NULL) {
        mistake->misread(&copy);
    }
    const qx_status status = ref_compute_with_faults(mistake, &copy.call, trace);
    free(copy.inputs);
    free(copy.recoded);
    return status;
}

// `other` gets what the chosen elements become: the wrong values, or those that were there before.
static qx_status compute_in_places(const ref_mistake *mistake, const qx_call *call,
                                   ref_trace *trace, void *other)
{
    const qx_tensor *output = &call->outputs[0];
    const size_t count = qx_elements_of(output);
    if (mistake->symptom != REF_LEAVES_UNWRITTEN) {
        QX_TRY(compute_everywhere(mistake, call, trace));
    }
    if (count != 0) {
        memcpy(other, output->data, qx_bytes_of(output->type, count));
    }
    QX_TRY(ref_compute(call, &(ref_run){0}));
    for (size_t i = 0; i < count; i++) {
        if (mistake->where(call, i)) {
            qx_store_element(output->type, output->data, i,
                             qx_load_element(output->type, other, i));
        }
    }
    return QX_OK;
}

qx_status ref_compute_wrongly(const ref_mistake *mistake, const qx_call *call, ref_trace *trace)
{
    if (qx_check_call(call) != QX_OK || !ref_mistake_applies(mistake, call->op, call->profile)) {
        return ref_compute(call, &(ref_run){.trace = trace});
    }
    qx_status status = QX_ERROR_MEMORY;
    if (mistake->where == NULL) {
        status = compute_everywhere(mistake, call, trace);
    } else {
        void *other =
            calloc(qx_bytes_of(call->outputs->type, qx_elements_of(call->outputs)) + 1, 1);
        status = other != NULL ? compute_in_places(mistake, call, trace, other) : status;
        free(other);
    }
    if (status == QX_OK && mistake->miswrite != NULL) {
        mistake->miswrite(call);
    }
    return status;
}

static qx_status run_wrongly(void *self, const qx_call *call)
{
    return ref_compute_wrongly(self, call, NULL);
}

qx_port ref_wrong_port(const ref_mistake *mistake)
{
    qx_port port = ref_port;
    port.name = mistake->name;
    port.self = (void *)mistake;
    port.run = run_wrongly;
    return port;
}
