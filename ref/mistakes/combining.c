// Computes a call with any number of mistakes, in its own profile or in another.
#include <stdlib.h>

#include "groups.h"

// A mistake in chosen places overrides, there, one that is made everywhere.
static bool exclude_each_other(const ref_mistake *one, const ref_mistake *other)
{
    return one == other || ref_mistake_is_about_buffers(one) ||
           ref_mistake_is_about_buffers(other) ||
           (one->where == other->where && ref_replace_one_step(one, other));
}

bool ref_combination_add(ref_combination *arithmetic, const ref_mistake *part)
{
    if (arithmetic->count == REF_MAX_PARTS ||
        (arithmetic->has_profile && ref_mistake_is_about_buffers(part))) {
        return false;
    }
    for (size_t i = 0; i < arithmetic->count; i++) {
        if (exclude_each_other(arithmetic->parts[i], part)) {
            return false;
        }
    }
    size_t place = arithmetic->count++;
    for (; place > 0 && ref_mistake_index(arithmetic->parts[place - 1]) > ref_mistake_index(part);
         place--) {
        arithmetic->parts[place] = arithmetic->parts[place - 1];
    }
    arithmetic->parts[place] = part;
    return true;
}

bool ref_combination_has(const ref_combination *arithmetic, const ref_mistake *part)
{
    for (size_t i = 0; i < arithmetic->count; i++) {
        if (arithmetic->parts[i] == part) {
            return true;
        }
    }
    return false;
}

bool ref_combinations_equal(const ref_combination *one, const ref_combination *other)
{
    bool equal = one->has_profile == other->has_profile && one->count == other->count &&
                 (!one->has_profile || one->profile == other->profile);
    for (size_t i = 0; equal && i < one->count; i++) {
        equal = one->parts[i] == other->parts[i];
    }
    return equal;
}

void ref_recode_input(ref_misreading *copy, size_t input, qx_type type,
                      int64_t (*read)(const qx_tensor *old, size_t element))
{
    qx_tensor *tensor = &copy->inputs[input];
    const size_t count = qx_elements_of(tensor);
    void *recoded = calloc(qx_bytes_of(type, count) + 1, 1);
    if (recoded == NULL) {
        copy->call.size = 0; // so that the call is refused
        return;
    }
    for (size_t i = 0; i < count; i++) {
        qx_store_element(type, recoded, i, read(tensor, i));
    }
    tensor->type = type;
    tensor->data = copy->recoded[copy->recoded_count++] = recoded;
}

static qx_status compute_everywhere(const ref_combination *made, const qx_call *call,
                                    ref_trace *trace)
{
    if (made->count == 0) {
        return ref_compute(call, &(ref_run){.profile = ref_file_beneath(made), .trace = trace});
    }
    ref_misreading copy = {.call = *call,
                           .attrs = *call->attrs,
                           .inputs = malloc(call->input_count * sizeof(qx_tensor))};
    if (copy.inputs == NULL) {
        return QX_ERROR_MEMORY;
    }
    copy.call.inputs = memcpy(copy.inputs, call->inputs, call->input_count * sizeof(qx_tensor));
    copy.call.attrs = &copy.attrs;
    for (size_t i = 0; i < made->count; i++) {
        if (made->parts[i]->misread != NULL) {
            made->parts[i]->misread(&copy);
        }
    }
    const qx_status status = ref_compute_with_faults(made, &copy.call, trace);
    free(copy.inputs);
    for (size_t i = 0; i < copy.recoded_count; i++) {
        free(copy.recoded[i]);
    }
    return status;
}

// Computes with `everywhere`, and then, for each part of `placed`, takes its elements from a run
// that has it too, or from what the output held before.
static qx_status compute_in_places(const ref_combination *everywhere, const ref_combination *placed,
                                   const qx_call *call, ref_trace *trace)
{
    const qx_tensor *output = &call->outputs[0];
    const size_t count = qx_elements_of(output);
    const size_t bytes = qx_bytes_of(output->type, count);
    const size_t stride = (bytes + 7) / 8 * 8;
    char *others = calloc(placed->count * stride + 1, 1);
    if (others == NULL) {
        return QX_ERROR_MEMORY;
    }
    qx_status status = QX_OK;
    for (int computed = 0; computed < 2; computed++) {
        for (size_t k = 0; k < placed->count && status == QX_OK; k++) {
            if ((placed->parts[k]->symptom != REF_LEAVES_UNWRITTEN) != computed) {
                continue;
            }
            ref_combination with = *everywhere;
            with.parts[with.count++] = placed->parts[k];
            status = computed ? compute_everywhere(&with, call, trace) : QX_OK;
            if (bytes != 0) {
                memcpy(others + k * stride, output->data, bytes);
            }
        }
    }
    status = status == QX_OK ? compute_everywhere(everywhere, call, NULL) : status;
    // The catalogue has the unwritten places first, and they prevail.
    for (size_t k = placed->count; k-- > 0 && status == QX_OK;) {
        for (size_t i = 0; i < count; i++) {
            if (placed->parts[k]->where(call, i)) {
                qx_store_element(output->type, output->data, i,
                                 qx_load_element(output->type, others + k * stride, i));
            }
        }
    }
    free(others);
    return status;
}

qx_status ref_compute_as(const ref_combination *arithmetic, const qx_call *call, ref_trace *trace)
{
    qx_call labelled = *call;
    labelled.profile = arithmetic->has_profile ? arithmetic->profile : call->profile;
    if (arithmetic->count == 0 || qx_check_call(&labelled) != QX_OK) {
        return ref_compute(&labelled,
                           &(ref_run){.profile = ref_file_beneath(arithmetic), .trace = trace});
    }
    ref_combination everywhere = {.has_profile = arithmetic->has_profile};
    ref_combination placed = {0};
    for (size_t i = 0; i < arithmetic->count; i++) {
        const ref_mistake *part = arithmetic->parts[i];
        if (ref_mistake_applies(part, labelled.op, labelled.profile)) {
            ref_combination *kind = part->where != NULL ? &placed : &everywhere;
            kind->parts[kind->count++] = part;
        }
    }
    QX_TRY(placed.count != 0 ? compute_in_places(&everywhere, &placed, &labelled, trace)
                             : compute_everywhere(&everywhere, &labelled, trace));
    for (size_t i = 0; i < everywhere.count; i++) {
        if (everywhere.parts[i]->miswrite != NULL) {
            everywhere.parts[i]->miswrite(&labelled);
        }
    }
    return QX_OK;
}

qx_status ref_compute_wrongly(const ref_mistake *mistake, const qx_call *call, ref_trace *trace)
{
    const ref_combination alone = {.count = 1, .parts = {mistake}};
    return ref_compute_as(mistake->whole != NULL ? mistake->whole : &alone, call, trace);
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
