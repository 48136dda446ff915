// From a node to its tensors' roles, its call, and its params or its refusal.
#include "analysis/inspection.h"

#include <qexact/layers.h>
#include <qexact/params.h>

#include "core/layers.h"
#include "graph/nodes.h"
#include "ref/ref.h"

static const char *numbered(const char *role, size_t position, arena *memory)
{
    return position == 0 ? role : arena_print(memory, "%s%zu", role, position + 1);
}

static const char *input_role(qx_op op, size_t position, arena *memory)
{
    if (qx_op_is_weighted(op) && (position == 1 || position == 2)) {
        return position == 1 ? "filter" : "bias";
    }
    return numbered("input", position, memory);
}

// Inputs that became attributes are no longer the call's, and are left out.
static void list_tensors(const qx_graph *graph, inspection *layer, arena *memory)
{
    const qx_node *node = layer->node;
    const size_t inputs = layer->call != NULL ? layer->call->input_count : node->inputs.count;
    layer->tensors = arena_take(memory, inputs + node->outputs.count, sizeof *layer->tensors);
    for (size_t i = 0; i < inputs + node->outputs.count; i++) {
        const bool is_input = i < inputs;
        const qx_indices list = is_input ? node->inputs : node->outputs;
        const size_t position = is_input ? i : i - inputs;
        const qx_graph_tensor *entry = qx_graph_tensor_at(graph, list, position);
        if (entry != NULL) {
            const char *role = is_input ? input_role(node->op, position, memory)
                                        : numbered("output", position, memory);
            layer->tensors[layer->tensor_count++] =
                (layer_tensor){role, list.values[position], entry};
            layer->input_count += is_input;
        }
    }
}

static qx_status derive_layer(qx_call *call, arena *memory)
{
    QX_TRY(qx_check_description(call));
    for (size_t i = 1; qx_op_is_weighted(call->op) && i < call->input_count; i++) {
        if (call->inputs[i].type != QX_ABSENT && call->inputs[i].data == NULL) {
            return qx_refuse(call->reason, QX_UNSUPPORTED, i == 1 ? "filter" : "bias",
                             "isn't constant");
        }
    }
    const size_t words = qx_param_list_words(call);
    qx_params *params = arena_take(memory, 1, sizeof *params);
    params->size = sizeof *params;
    QX_TRY(qx_derive_params(call, params, arena_take(memory, words, sizeof(int32_t)), words));
    call->params = qx_call_has_params(call) ? params : NULL;
    return QX_OK;
}

// The reference judges a conversion's scales as it converts, so it is given a single zero.
static qx_status try_conversion(const qx_call *call)
{
    QX_TRY(qx_check_description(call));
    int64_t elements[2] = {0};
    qx_tensor ends[2] = {call->inputs[0], call->outputs[0]};
    for (size_t i = 0; i < 2; i++) {
        ends[i].shape.rank = 0;
        ends[i].quantization.per_channel = false;
        ends[i].quantization.count = ends[i].quantization.count != 0;
        ends[i].data = &elements[i];
    }
    qx_call trial = *call;
    trial.inputs = &ends[0];
    trial.outputs = &ends[1];
    return ref_compute(&trial, &(ref_run){0});
}

// A requantize call carries no params, but a fixed-point kernel for it needs these four.
static void list_requantize_params(inspection *layer, arena *memory)
{
    static const qx_param which[] = {QX_PARAM_INPUT_OFFSET, QX_PARAM_OUTPUT_OFFSET,
                                     QX_PARAM_OUTPUT_MULTIPLIER, QX_PARAM_OUTPUT_SHIFT};
    const qx_tensor *input = layer->call->inputs;
    const qx_tensor *output = layer->call->outputs;
    int32_t *values = arena_take(memory, QX_COUNT_OF(which), sizeof *values);
    const double real = (double)input->quantization.scales[0] / output->quantization.scales[0];
    if (qx_quantize_multiplier(layer->call->profile, real, &values[2], &values[3]) != QX_OK) {
        return;
    }
    values[0] = (int32_t)-(int64_t)qx_zero_point_of(input, 0);
    values[1] = qx_zero_point_of(output, 0);
    for (size_t i = 0; i < QX_COUNT_OF(which); i++) {
        layer->params[layer->param_count++] =
            (layer_param){&qx_param_fields[which[i]], 1, &values[i]};
    }
}

static void list_params(inspection *layer)
{
    for (qx_param param = 0; param < QX_PARAM_COUNT; param++) {
        layer_param next = {.field = &qx_param_fields[param]};
        next.values = qx_param_values(layer->call, param, &next.count);
        if (next.values != NULL && next.count != 0) {
            layer->params[layer->param_count++] = next;
        }
    }
}

inspection inspect_node(const qx_graph *graph, size_t index, arena *memory)
{
    inspection layer = {.index = index, .node = &graph->nodes[index]};
    const size_t capacity = layer.node->inputs.count + layer.node->outputs.count;
    qx_call *call = arena_take(memory, 1, sizeof *call);
    qx_fault *fault = arena_take(memory, 1, sizeof *fault);
    qx_status status =
        qx_call_of_node(graph, index, call, arena_take(memory, 1, sizeof(qx_attrs)),
                        arena_take(memory, capacity, sizeof(qx_tensor)), capacity, fault);
    if (status == QX_OK) {
        layer.call = call;
        call->reason = &fault->reason;
        status = qx_op_is_layer(call->op) ? derive_layer(call, memory) : try_conversion(call);
        call->reason = NULL;
    }
    layer.status = status;
    list_tensors(graph, &layer, memory);
    if (status != QX_OK) {
        const qx_reason *why = &fault->reason;
        layer.refusal = why->cause != NULL ? arena_print(memory, "%s %s", why->subject, why->cause)
                                           : qx_status_name(status);
    } else if (call->op == QX_OP_REQUANTIZE) {
        list_requantize_params(&layer, memory);
    } else {
        list_params(&layer);
    }
    return layer;
}

bool layer_has_attribute(const inspection *layer, qx_attr attr)
{
    if (layer->call == NULL || !qx_op_is_layer(layer->call->op)) {
        return false;
    }
    // Only an i16 layer without a bias reads its accumulator from the attribute.
    const qx_call *call = layer->call;
    const bool idle =
        attr == QX_ATTR_ACCUMULATOR &&
        (call->input_count == 0 || call->inputs[0].type != QX_I16 || qx_bias_of(call));
    return !idle && qx_op_has_attr(call->op, attr);
}
