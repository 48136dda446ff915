// qx lint: what will break or lose accuracy on a target, grouped by rule.
#include "analysis/lint.h"

#include <inttypes.h>

#include "arguments.h"
#include "json_output.h"
#include "models.h"

static const char *severity_of(lint_rule rule)
{
    return rule < FIRST_WARNING ? "error" : "warning";
}

// Such as "channels 0-3, 7 and 12 more (17 of 64); in 7: ".
static void print_channels(const lint_finding *found)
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

static void print_finding(const linter *lint, const lint_finding *found)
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
    printf("%s %s: %s\n", severity_of(rule), lint_rules[rule].name, lint_rules[rule].meaning);
    size_t count = 0;
    for (const lint_finding *found = lint->first[rule]; found != NULL; found = found->next) {
        if (count++ < most_shown) {
            print_finding(lint, found);
        }
    }
    if (count > most_shown) {
        printf("  and %zu more (--all shows them)\n", count - most_shown);
    }
    printf("  remedy: %s\n\n", lint_rules[rule].remedy);
}

static json_t *finding_as_json(const linter *lint, lint_rule rule, const lint_finding *found)
{
    json_t *object = json_pack("{s:s,s:s,s:I,s:o}", "severity", severity_of(rule), "rule",
                               lint_rules[rule].name, "layer", (json_int_t)found->layer, "op",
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
    json_object_set_new(object, "remedy", json_string(lint_rules[rule].remedy));
    return object;
}

static void print_report_as_json(const linter *lint, size_t errors, size_t warnings)
{
    printf("{\"format\":1,\"errors\":%zu,\"warnings\":%zu,\"findings\":[", errors, warnings);
    const char *separator = "\n";
    for (lint_rule rule = 0; rule < RULE_COUNT; rule++) {
        for (const lint_finding *found = lint->first[rule]; found != NULL; found = found->next) {
            fputs(separator, stdout);
            print_json(finding_as_json(lint, rule, found));
            separator = ",\n";
        }
    }
    puts("]}");
}

static int run(const arguments *given)
{
    const model_file *model = load_model(given, given->operands[0]);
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
    tell_what_lacks(model, given->memory);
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
