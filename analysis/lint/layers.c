// The walk over a model's layers, and the checks that need no weights.
#include <qexact/shape.h>

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "analysis/lint.h"
#include "core/layers.h"
#include "core/shape_rules.h"
#include "formats/floats.h"
#include "graph/nodes.h"

void lint_report(linter *lint, lint_rule rule, lint_site site, double badness, const char *format,
                 ...)
{
    lint_finding *found = lint->last[rule];
    const bool joins = found != NULL && found->layer == lint->layer->index &&
                       found->tensor == site.tensor && found->all_channels == site.all_channels &&
                       found->channel_count <= site.channel;
    if (!joins) {
        lint_finding **link = found != NULL ? &found->next : &lint->first[rule];
        found = *link = lint->last[rule] = arena_take(lint->memory, 1, sizeof *found);
        found->layer = lint->layer->index;
        found->tensor = site.tensor;
        found->all_channels = site.all_channels;
        found->channels = arena_take(lint->memory, site.all_channels, sizeof *found->channels);
    }
    if (site.all_channels != 0) {
        found->channels[found->channel_count++] = site.channel;
    }
    if (!joins || badness > found->badness) {
        found->badness = badness;
        found->worst = site.channel;
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(found->detail, sizeof found->detail, format, arguments);
        va_end(arguments);
    }
}

static bool is_usable(float scale)
{
    return isfinite(scale) && scale > 0;
}

double usable_scale(const qx_tensor *tensor, size_t channel, size_t all_channels)
{
    const qx_quantization *codes = &tensor->quantization;
    if (codes->count != 1 && codes->count != all_channels) {
        return NAN;
    }
    const float scale = codes->scales[codes->count == 1 ? 0 : channel];
    return is_usable(scale) ? scale : NAN;
}

static bool holds(qx_type type, int64_t value)
{
    return value >= qx_type_min(type) && value <= qx_type_max(type);
}

code_range centred_codes(const linter *lint, int32_t tensor)
{
    const qx_tensor *described = &lint->graph->tensors[tensor].tensor;
    const int64_t given = described->quantization.count != 0 ? qx_zero_point_of(described, 0) : 0;
    const int64_t zero_point = holds(described->type, given) ? given : 0;
    return (code_range){lint->codes[tensor].low - zero_point,
                        lint->codes[tensor].high - zero_point};
}

static double magnitude(code_range range)
{
    return fmax(fabs((double)range.low), fabs((double)range.high));
}

bool lint_accumulator(linter *lint, lint_site site, code_range sums)
{
    if (holds(QX_I32, sums.low) && holds(QX_I32, sums.high)) {
        return true;
    }
    lint_report(lint, RULE_ACCUMULATOR, site, magnitude(sums),
                "the accumulator spans %" PRId64 "..%" PRId64, sums.low, sums.high);
    return false;
}

bool lint_multiplier(linter *lint, lint_site site, double real, code_range sums)
{
    if (real < 0x1p-32) {
        lint_report(lint, RULE_MULTIPLIER_ZERO, site, -real, "multiplier %.3g", real);
        return false;
    }
    if (!(real >= 1)) {
        return !isnan(real);
    }
    const int shift = ilogb(real) + 1;
    if (shift > 30 || ldexp((double)sums.low, shift) < INT32_MIN ||
        ldexp((double)sums.high, shift) > INT32_MAX) {
        lint_report(lint, RULE_MULTIPLIER_OVERFLOW, site, real,
                    "multiplier %.6g shifts values in %" PRId64 "..%" PRId64 " left by %d bits",
                    real, sums.low, sums.high, shift);
        return false;
    }
    if (qx_op_is_weighted(lint->layer->node->op)) {
        lint_report(lint, RULE_MULTIPLIER_ABOVE_ONE, site, real, "multiplier %.6g", real);
    }
    return true;
}

// Kernels never read a bias's scales; lint_weighted_layer compares them with what they should be.
static void check_quantization(linter *lint, const layer_tensor *which)
{
    const qx_tensor *tensor = &which->entry->tensor;
    const qx_quantization *codes = &tensor->quantization;
    if (!qx_type_in(tensor->type, QX_INTEGER_TYPES)) {
        return;
    }
    const size_t axis = (size_t)codes->axis;
    if (codes->count > 1 &&
        (axis >= tensor->shape.rank || tensor->shape.dims[axis] != codes->count)) {
        lint_report(lint, RULE_AXIS, (lint_site){.tensor = which->index}, 0,
                    "%zu scales for axis %" PRId32 " of shape %s", codes->count, codes->axis,
                    compact_shape(&tensor->shape, lint->memory));
    }
    for (size_t c = 0; c < codes->count && strcmp(which->role, "bias") != 0; c++) {
        const lint_site site = {which->index, c, codes->count > 1 ? codes->count : 0};
        const float scale = codes->scales[c];
        if (!is_usable(scale) || !isnormal(scale)) {
            lint_report(lint, is_usable(scale) ? RULE_SUBNORMAL_SCALE : RULE_SCALE, site, 0,
                        "scale %s", spell_f32(scale).text);
        }
        const int32_t zero_point = qx_zero_point_of(tensor, c);
        if (!holds(tensor->type, zero_point)) {
            lint_report(lint, RULE_ZERO_POINT, site, 0, "zero point %" PRId32 " in %s", zero_point,
                        qx_type_name(tensor->type));
        }
    }
}

// Counts beyond 2^40 overflow 32 bits all the same, and are capped so as not to overflow 64.
static code_range sum_of_many(code_range each, double count)
{
    const int64_t capped = (int64_t)fmin(count, 0x1p40);
    return (code_range){each.low * capped, each.high * capped};
}

// Of a layer whose types and shapes are sound.
static void check_arithmetic(linter *lint)
{
    const qx_call *call = lint->layer->call;
    const int32_t input = qx_call_input_index(lint->layer->node, 0);
    const lint_site output = {.tensor = lint->layer->node->outputs.values[0]};
    const double ratio =
        usable_scale(&call->inputs[0], 0, 1) / usable_scale(&call->outputs[0], 0, 1);
    if (qx_op_is(call->op, QX_BROADCASTS)) {
        lint_binary_layer(lint, output);
    } else if (qx_op_is(call->op, QX_ONLY_MOVES)) {
        lint_move(lint);
    } else if (qx_op_is_layer(call->op) && call->input_count == 1 &&
               qx_op_is(call->op, QX_ELEMENTWISE | QX_ROWWISE)) {
        lint_unary(lint);
    } else if (rescales_codes(call) && call->inputs[0].type != QX_I64) {
        lint_multiplier(lint, output, ratio, centred_codes(lint, input));
    } else if (qx_op_is(call->op, QX_AVERAGES) && qx_op_is(call->op, QX_REDUCES)) {
        const double count = (double)qx_reduced_count(call);
        const code_range sums = sum_of_many(centred_codes(lint, input), count);
        if (lint_accumulator(lint, output, sums)) {
            lint_multiplier(lint, output, ratio / exp2(floor(log2(count))), sums);
        }
    } else if (qx_op_is(call->op, QX_AVERAGES) && qx_op_is(call->op, QX_WINDOWED)) {
        const qx_window window = qx_window_of(call);
        const double taps = fmin(window.along[0].taps, window.along[0].input) *
                            fmin(window.along[1].taps, window.along[1].input);
        lint_accumulator(lint, output, sum_of_many(lint->codes[input], taps));
    }
}

// The fields of a file that TFLite Micro and LiteRT don't both follow, as the reader noted them.
static const struct {
    qx_quirk quirk;
    lint_rule rule;
    const char *detail;
} quirk_details[] = {
    {QX_QUIRK_TRAILING_DATA, RULE_MISREAD,
     "its data follows the FlatBuffer, where TFLite Micro doesn't look: it computes with whatever "
     "its arena holds"},
    {QX_QUIRK_STRAY_AXIS, RULE_RUNTIMES_DIFFER,
     "LiteRT refuses the model, since quantized_dimension is no axis of this tensor; set it to 0"},
    {QX_QUIRK_NO_ZERO_POINT, RULE_RUNTIMES_DIFFER,
     "LiteRT refuses the model, since this tensor has a scale but no zero point"},
    {QX_QUIRK_CUSTOM_OPTIONS, RULE_REFUSED,
     "TFLite Micro refuses a builtin operator that has custom_options"},
    {QX_QUIRK_SHORT_PLAN, RULE_REFUSED,
     "TFLite Micro refuses the model, since its OfflineMemoryAllocation lacks some tensors"},
    {QX_QUIRK_OTHER_SHAPE, RULE_RUNTIMES_DIFFER,
     "LiteRT gives the output another shape than the file does, or refuses it, since it follows "
     "keep_dims, keep_num_dims or a reshape's new shape"},
    {QX_QUIRK_STALE_SHAPE, RULE_RUNTIMES_DIFFER,
     "the file's shape for the output is stale: LiteRT works it out anew, as qx does, but TFLite "
     "Micro keeps it; convert the model with a fixed input shape"},
};

static void report_quirks(linter *lint, int32_t tensor, size_t quirks, const char *lacking)
{
    const lint_site site = {.tensor = tensor};
    if ((quirks & QX_QUIRK_MISREAD) != 0) {
        lint_report(lint, RULE_MISREAD, site, 0, "it %s", lacking);
    }
    for (size_t i = 0; i < QX_COUNT_OF(quirk_details); i++) {
        if ((quirks & quirk_details[i].quirk) != 0) {
            lint_report(lint, quirk_details[i].rule, site, 0, "%s", quirk_details[i].detail);
        }
    }
}

static void check_tensor_fields(linter *lint, const layer_tensor *which)
{
    report_quirks(lint, which->index, which->entry->reserved[QX_QUIRKS], which->entry->lacking);
}

// LiteRT takes a scale for a power of two if its logarithm is within 0.001 of an integer.
static bool is_i16_at_powers_of_two(const inspection *layer)
{
    for (size_t i = 0; i < layer->tensor_count; i++) {
        const qx_tensor *tensor = &layer->tensors[i].entry->tensor;
        const double exponent = log2(usable_scale(tensor, 0, 1));
        if (tensor->type != QX_I16 || !(fabs(exponent - round(exponent)) < 1e-3)) {
            return false;
        }
    }
    return true;
}

static void check_operator_fields(linter *lint)
{
    const qx_node *node = lint->layer->node;
    const lint_site site = {.tensor = QX_NO_INDEX};
    const size_t quirks = node->reserved[QX_QUIRKS];
    report_quirks(lint, QX_NO_INDEX, quirks, node->lacking);
    if ((quirks & QX_QUIRK_POT_SCALE) != 0 && is_i16_at_powers_of_two(lint->layer)) {
        lint_report(lint, RULE_RUNTIMES_DIFFER, site, 0,
                    "LiteRT rounds in another way, since pot_scale_int16 is set and all scales are "
                    "powers of two; clear the field");
    }
    const qx_graph_tensor *paddings = qx_graph_tensor_at(lint->graph, node->inputs, 1);
    if (qx_op_is_layer(node->op) && qx_op_has_attr(node->op, QX_ATTR_PADDINGS) &&
        paddings != NULL && paddings->tensor.type == QX_I64) {
        lint_report(lint, RULE_REFUSED, site, 0, "TFLite Micro takes only i32 paddings");
    }
    for (size_t i = 0; i < node->intermediates.count; i++) {
        const qx_graph_tensor *each = qx_graph_tensor_at(lint->graph, node->intermediates, i);
        size_t count = 0;
        if (node->op != QX_OP_RESERVED && each != NULL &&
            qx_element_count(&each->tensor.shape, &count) == QX_OK && count != 0) {
            lint_report(lint, RULE_REFUSED, site, 0, "TFLite Micro takes only empty intermediates");
        }
    }
}

static bool has_finding(const linter *lint, lint_rule rule)
{
    return lint->last[rule] != NULL && lint->last[rule]->layer == lint->layer->index;
}

static bool has_error(const linter *lint)
{
    for (lint_rule rule = 0; rule < FIRST_WARNING; rule++) {
        if (has_finding(lint, rule)) {
            return true;
        }
    }
    return false;
}

// A fused activation narrows the output's codes, and a layer that only moves one input's codes,
// adding none of its own, passes them on.
static void note_output_codes(linter *lint)
{
    const qx_call *call = lint->layer->call;
    const qx_node *node = lint->layer->node;
    size_t count = 0;
    if (call->outputs[0].type != QX_I32 && qx_param_values(call, QX_PARAM_ACTIVATION_MIN, &count)) {
        lint->codes[node->outputs.values[0]] =
            (code_range){call->params->activation_min, call->params->activation_max};
    } else if (qx_op_is(call->op, QX_ONLY_MOVES) && qx_input_counts(call->op).most == 1 &&
               !qx_op_has_param(call->op, QX_PARAM_OUTPUT_OFFSET)) {
        for (size_t i = 0; i < node->outputs.count; i++) {
            lint->codes[node->outputs.values[i]] = lint->codes[qx_call_input_index(node, 0)];
        }
    }
}

static void check_layer(linter *lint, bool *seen, arena *memory)
{
    const inspection *layer = lint->layer;
    for (size_t i = 0; i < layer->tensor_count; i++) {
        if (!seen[layer->tensors[i].index]) {
            seen[layer->tensors[i].index] = true;
            check_quantization(lint, &layer->tensors[i]);
            check_tensor_fields(lint, &layer->tensors[i]);
        }
    }
    check_operator_fields(lint);
    const qx_call *call = layer->call;
    const bool framed = call != NULL && qx_check_operands(call, false) == QX_OK;
    if (framed && qx_op_is_weighted(call->op) && qx_check_weighted(call) == QX_OK) {
        lint_weighted_layer(lint, memory);
    } else if (framed && qx_check_signature(call) == QX_OK) {
        (qx_op_is(call->op, QX_CONTRACTS) ? lint_matmul : check_arithmetic)(lint);
        lint_reduction(lint);
        if (call->op == QX_OP_UNIDIRECTIONAL_SEQUENCE_LSTM) {
            lint_lstm(lint, memory);
        }
    }
    if (call != NULL && layer->refusal == NULL) {
        note_output_codes(lint);
    } else if (layer->refusal != NULL &&
               !(call == NULL ? has_finding(lint, RULE_MISREAD) : has_error(lint))) {
        // An operator or a type that qexact lacks may be sound on a target that has it.
        const bool lacking = layer->status == QX_UNSUPPORTED || layer->status == QX_ERROR_TYPE;
        lint_report(lint, lacking ? RULE_UNCHECKED : RULE_REFUSED,
                    (lint_site){.tensor = QX_NO_INDEX}, 0, "%s", layer->refusal);
    }
}

linter lint_graph(const qx_graph *graph, arena *memory)
{
    linter lint = {.graph = graph, .memory = memory};
    bool *seen = arena_take(memory, graph->tensor_count, sizeof *seen);
    lint.codes = arena_take(memory, graph->tensor_count, sizeof *lint.codes);
    for (size_t i = 0; i < graph->tensor_count; i++) {
        const qx_type type = graph->tensors[i].tensor.type;
        lint.codes[i] = (code_range){qx_type_min(type), qx_type_max(type)};
    }
    for (size_t i = 0; i < graph->node_count; i++) {
        arena layer_memory = {0};
        const inspection layer = inspect_node(graph, i, &layer_memory);
        lint.layer = &layer;
        check_layer(&lint, seen, &layer_memory);
        lint.layer = NULL;
        arena_clear(&layer_memory);
    }
    return lint;
}
