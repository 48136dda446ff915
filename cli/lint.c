// qx lint: what will break or lose accuracy on a target, grouped by rule.
#include "analysis/lint.h"

#include <inttypes.h>

#include "arguments.h"
#include "json_output.h"
#include "model_file.h"

static const struct {
    const char *name;
    const char *meaning;
    const char *remedy;
} rules[RULE_COUNT] = {
    [RULE_REFUSED] = {"refused", "a layer is outside what its operator defines",
                      "convert the model again, with the converter's own int8 quantization"},
    [RULE_MISREAD] = {"misread", "TFLite Micro doesn't compute what the file describes",
                      "mend that field, or convert the model again"},
    [RULE_SCALE] = {"scale", "a scale is zero, negative or not finite",
                    "look for NaN or infinity in the weights and the calibration data; give a "
                    "range that is empty any scale above zero"},
    [RULE_ZERO_POINT] = {"zero-point", "a zero point is outside its type",
                         "widen the tensor's range to include 0, and quantize it again"},
    [RULE_AXIS] = {"axis", "an axis doesn't fit its scales",
                   "give one scale, or one for each output channel: on axis 0, or 3 for depthwise "
                   "weights"},
    [RULE_WEIGHT_ZERO_POINT] = {"weight-zero-point",
                                "signed weights have a zero point, which kernels take to be 0",
                                "quantize the weights symmetrically"},
    [RULE_BIAS_SCALE] = {"bias-scale",
                         "a bias's scale isn't input scale * filter scale, as kernels assume",
                         "quantize the bias again at that product"},
    [RULE_ACCUMULATOR] = {"accumulator", "some input overflows a 32-bit accumulator",
                          "use a coarser filter or input scale, so that the sum's codes shrink, or "
                          "split the layer"},
    [RULE_MULTIPLIER_OVERFLOW] = {"multiplier-overflow",
                                  "a multiplier's left shift overflows 32 bits",
                                  "calibrate the output again: its scale is far too fine"},
    [RULE_ADD_MULTIPLIER] = {"add-multiplier",
                             "the output multiplier of add or sub isn't below 1, so runtimes abort",
                             "calibrate the output again, or requantize the inputs first"},
    [RULE_UNCHECKED] = {"unchecked", "qexact can't run a layer, so only its scales were checked",
                        "make sure that the target has it, or replace it with int8 operators"},
    [RULE_RUNTIMES_DIFFER] = {"runtimes-differ", "a field makes TFLite Micro and LiteRT disagree",
                              "mend that field if the model must run on that runtime"},
    [RULE_SUBNORMAL_SCALE] = {"subnormal-scale",
                              "a scale is subnormal, and so zero on a processor that flushes those",
                              "give the tensor or channel a scale of at least 2^-126"},
    [RULE_BIAS_SCALE_DRIFT] = {"bias-scale-drift",
                               "a bias's scale strays from input scale * filter scale, by less "
                               "than an output step",
                               "quantize the bias again at that product"},
    [RULE_SATURATED_BIAS] = {"saturated-bias", "a bias was clipped when it was quantized",
                             "raise the channel's filter scale until the bias fits, or prune it"},
    [RULE_WEIGHT_MINIMUM] = {"weight-minimum",
                             "weights reach -128, which overflows kernels that negate them or sum "
                             "pairs of products in 16 bits",
                             "quantize the weights to -127..127"},
    [RULE_MULTIPLIER_ABOVE_ONE] = {"multiplier-above-one",
                                   "a multiplier is 1 or more, which kernels that only shift right "
                                   "get wrong",
                                   "use a coarser output scale: this one adds no precision"},
    [RULE_MULTIPLIER_ZERO] =
        {"multiplier-zero", "a multiplier is below 2^-32 and becomes 0, so the output is constant",
         "prune the channel, or calibrate the output again"},
    [RULE_DEAD_CHANNEL] = {"dead-channel", "a channel's output is the same for every input",
                           "prune it; if it mattered in the float model, quantize per channel or "
                           "train with less weight decay"},
};

static const char *severity_of(lint_rule rule)
{
    return rule < FIRST_WARNING ? "error" : "warning";
}

// Such as "channels 0-3, 7 and 12 more (17 of 64); in 7: ".
static void print_channels(const finding *found)
{
    enum {
        MOST_RUNS = 4
    };
    const size_t *channels = found->channels;
    if (found->channel_count == 1) {
        printf("channel %zu of %zu: ", channels[0], found->all_channels);
        return;
    }
    printf("%zu of %zu channels (", found->channel_count, found->all_channels);
    size_t next = 0;
    for (size_t run = 0; run < MOST_RUNS && next < found->channel_count; run++) {
        const size_t first = next++;
        while (next < found->channel_count && channels[next] == channels[next - 1] + 1) {
            next++;
        }
        printf("%s%zu", run != 0 ? ", " : "", channels[first]);
        if (next - first > 1) {
            printf("-%zu", channels[next - 1]);
        }
    }
    printf("%s); in %zu: ", next < found->channel_count ? ", ..." : "", found->worst);
}

static void print_finding(const linter *lint, const finding *found)
{
    printf("  layer %zu (%s)", found->layer,
           short_text(qx_node_name(&lint->graph->nodes[found->layer]), lint->memory));
    if (found->tensor == QX_NO_INDEX) {
        printf(": %s\n", found->detail);
        return;
    }
    printf(", tensor %" PRId32 " \"%s\"\n    ", found->tensor,
           short_text(lint->graph->tensors[found->tensor].name, lint->memory));
    if (found->channel_count != 0) {
        print_channels(found);
    }
    puts(found->detail);
}

static void print_rule(const linter *lint, lint_rule rule, bool all)
{
    const size_t most_shown = all || rule < FIRST_WARNING ? SIZE_MAX : 5;
    printf("%s %s: %s\n", severity_of(rule), rules[rule].name, rules[rule].meaning);
    size_t count = 0;
    for (const finding *found = lint->first[rule]; found != NULL; found = found->next) {
        if (count++ < most_shown) {
            print_finding(lint, found);
        }
    }
    if (count > most_shown) {
        printf("  and %zu more (--all shows them)\n", count - most_shown);
    }
    printf("  remedy: %s\n\n", rules[rule].remedy);
}

static json_t *finding_as_json(const linter *lint, lint_rule rule, const finding *found)
{
    json_t *object = json_pack("{s:s,s:s,s:I,s:o}", "severity", severity_of(rule), "rule",
                               rules[rule].name, "layer", (json_int_t)found->layer, "op",
                               text_as_json(qx_node_name(&lint->graph->nodes[found->layer])));
    if (found->tensor != QX_NO_INDEX) {
        json_object_set_new(object, "tensor", json_integer(found->tensor));
        json_object_set_new(object, "name", text_as_json(lint->graph->tensors[found->tensor].name));
    }
    if (found->channel_count != 0) {
        json_t *channels = json_array();
        for (size_t i = 0; i < found->channel_count; i++) {
            json_array_append_new(channels, json_integer((json_int_t)found->channels[i]));
        }
        json_object_set_new(object, "channels", channels);
        json_object_set_new(object, "channel", json_integer((json_int_t)found->worst));
    }
    json_object_set_new(object, "detail", json_string(found->detail));
    json_object_set_new(object, "remedy", json_string(rules[rule].remedy));
    return object;
}

static void print_report_as_json(const linter *lint, size_t errors, size_t warnings)
{
    printf("{\"format\":1,\"errors\":%zu,\"warnings\":%zu,\"findings\":[", errors, warnings);
    const char *separator = "\n";
    for (lint_rule rule = 0; rule < RULE_COUNT; rule++) {
        for (const finding *found = lint->first[rule]; found != NULL; found = found->next) {
            fputs(separator, stdout);
            print_json(finding_as_json(lint, rule, found));
            separator = ",\n";
        }
    }
    puts("]}");
}

static size_t count_findings(const linter *lint, lint_rule first, lint_rule end)
{
    size_t count = 0;
    for (lint_rule rule = first; rule < end; rule++) {
        for (const finding *found = lint->first[rule]; found != NULL; found = found->next) {
            count++;
        }
    }
    return count;
}

static int run(const arguments *given)
{
    const model_file *model = load_model(given, given->operands[0]);
    require_quantized(model);
    const qx_graph *graph = &model->graph;
    const linter lint = lint_graph(graph, given->memory);
    const size_t errors = count_findings(&lint, 0, FIRST_WARNING);
    const size_t warnings = count_findings(&lint, FIRST_WARNING, RULE_COUNT);
    if (argument_given(given, "--json")) {
        print_report_as_json(&lint, errors, warnings);
    } else {
        for (lint_rule rule = 0; rule < RULE_COUNT; rule++) {
            if (lint.first[rule] != NULL) {
                print_rule(&lint, rule, argument_given(given, "--all"));
            }
        }
        printf("%zu error%s and %zu warning%s in %zu layer%s\n", errors, errors == 1 ? "" : "s",
               warnings, warnings == 1 ? "" : "s", graph->node_count,
               graph->node_count == 1 ? "" : "s");
    }
    return errors != 0 || (warnings != 0 && argument_given(given, "--strict")) ? EXIT_MISMATCH : 0;
}

static const option options[] = {
    {.name = "--strict", .help = "exit with 1 on warnings too"},
    {.name = "--all", .help = "show every warning, not five of each rule"},
    {.name = "--json", .help = "print every finding as JSON"},
    {0},
};

const command lint_command = {
    .name = "lint",
    .summary = "Find what in a model will break or lose accuracy on a target.",
    .usage = "MODEL [options]",
    .example = "qx lint model.tflite",
    .options = options,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
