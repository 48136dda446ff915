// A model's differences in words.
#include <inttypes.h>

#include "base/problem.h"
#include "explain/describe.h"
#include "report.h"

#define SHOWN_ELEMENTS 3
#define SHOWN_OUTPUTS 8

#define CURRENT_RELEASE "TFLite Micro since 13 October 2026 (profile tflm-f64)"
#define EARLIER_RELEASE "TFLite Micro before 13 October 2026 (profile tflm)"

static void print_extent(FILE *stream, const judgement *judged)
{
    fprintf(stream, "%zu of %zu, by up to %" PRIu64, judged->differing, judged->compared,
            judged->widest);
}

static void print_standing(FILE *stream, const layer_diff *layer)
{
    static const char *const words[LAYER_STANDING_COUNT] = {
        [LAYER_NOT_DUMPED] = "not dumped",
        [LAYER_SAME] = "same",
        [LAYER_INHERITS] = "right for its inputs; inherits differences in ",
        [LAYER_WRONG] = "WRONG: ",
        [LAYER_UNDECIDED] = "DIFFERS, and its inputs weren't dumped: ",
        [LAYER_UNCHECKED] = "unchecked",
    };
    fputs(words[layer->standing], stream);
    if (layer->standing == LAYER_INHERITS) {
        print_extent(stream, &layer->overall);
    } else if (layer->standing == LAYER_WRONG || layer->standing == LAYER_UNDECIDED) {
        const result failed = exhibit_result(NULL, layer->own);
        describe_headline(stream, &failed);
    }
    fputc('\n', stream);
}

static void print_table(FILE *stream, const model_diff *diff)
{
    fprintf(stream, "%5s  %6s  %-16s  %s\n", "layer", "tensor", "operation", "on the device");
    for (size_t i = 0; i < diff->graph->inputs.count; i++) {
        const judgement *judged = &diff->inputs[i];
        if (judged->compared == 0) {
            continue;
        }
        fprintf(stream, "%5s  %6d  %-16s  %s", "", diff->graph->inputs.values[i], "(input)",
                judged->differing == 0 ? "same" : "DIFFERS from --input in ");
        if (judged->differing != 0) {
            print_extent(stream, judged);
        }
        fputc('\n', stream);
    }
    for (size_t i = 0; i < diff->graph->node_count; i++) {
        if (diff->layers[i].standing != LAYER_SILENT) {
            // A custom operator's name is the file's own text.
            char start[160];
            snprintf(start, sizeof start, "%5zu  %6zu  %-16.100s  ", i, diff->layers[i].tensor,
                     qx_node_name(&diff->graph->nodes[i]));
            print_as_text(stream, start);
            print_standing(stream, &diff->layers[i]);
        }
    }
}

static void print_fellows(FILE *stream, const model_diff *diff, size_t index)
{
    const finding *cause = diff->layers[index].cause;
    const char *separator = cause->failed == 2 ? "  Layer " : "  Layers ";
    for (size_t i = index + 1; i < diff->graph->node_count; i++) {
        if (diff->layers[i].cause == cause) {
            fprintf(stream, "%s%zu", separator, i);
            separator = ", ";
        }
    }
    if (cause->failed > 1) {
        fprintf(stream, " %s wrong too, and judged with it.\n", cause->failed == 2 ? "is" : "are");
    }
}

void print_fault_reach(FILE *stream, const model_diff *diff, size_t index)
{
    const layer_diff *layer = &diff->layers[index];
    if (layer->standing == LAYER_UNDECIDED) {
        fprintf(
            stream,
            "  Its inputs weren't dumped, so the fault may be in any of layers %zu to %zu; dump "
            "those to tell.\n%s",
            layer->first_blind, index,
            layer->cause != NULL ? "  If those before it are right:\n" : "");
    }
    if (layer->cause != NULL) {
        print_fellows(stream, diff, index);
    }
}

static void print_fault(FILE *stream, const model_diff *diff, size_t index, bool first)
{
    const layer_diff *layer = &diff->layers[index];
    const qx_node *node = &diff->graph->nodes[index];
    const result failed = exhibit_result(NULL, layer->own);
    fprintf(stream, "\n%s is layer %zu (%s in %s, tensor %zu): ",
            first ? "The first layer that differs" : "Another that differs", index,
            qx_node_name(node), qx_profile_name(node->profile), layer->tensor);
    describe_headline(stream, &failed);
    fputc('\n', stream);
    describe_elements(stream, &failed, SHOWN_ELEMENTS, layer->standing == LAYER_WRONG);
    print_fault_reach(stream, diff, index);
    if (layer->cause != NULL) {
        print_explanation(stream, layer->cause, diff->findings);
    }
}

void print_layer_counts(FILE *stream, const model_diff *diff)
{
    const size_t *counts = diff->counts;
    fprintf(stream, "%zu same, %zu wrong, %zu inherited, %zu undecided, %zu not dumped",
            counts[LAYER_SAME], counts[LAYER_WRONG], counts[LAYER_INHERITS],
            counts[LAYER_UNDECIDED], counts[LAYER_NOT_DUMPED]);
    if (counts[LAYER_UNCHECKED] != 0) {
        fprintf(stream, ", %zu unchecked", counts[LAYER_UNCHECKED]);
    }
    if (diff->samples > 1) {
        fprintf(stream, " in sample %zu", diff->sample);
    }
    fputc('\n', stream);
}

void print_dump_gaps(FILE *stream, const model_diff *diff)
{
    if (diff->compared == 0) {
        fputs("Nothing was compared: the dump holds no element of any layer's output (`qx inspect` "
              "lists their tensors).\n",
              stream);
    }
    if (diff->compared == 0 || diff->missing_outputs == 0) {
        return;
    }
    size_t last = diff->graph->node_count - 1;
    while (diff->layers[last].own == NULL) {
        last--;
    }
    fprintf(stream, "The dump ends at layer %zu (%s, tensor %zu), and lacks the model's output",
            last, qx_node_name(&diff->graph->nodes[last]), diff->layers[last].tensor);
    size_t shown = 0;
    for (size_t i = 0; i < diff->graph->node_count && shown < SHOWN_OUTPUTS; i++) {
        if (diff->layers[i].missing != SIZE_MAX) {
            fprintf(stream, "%s tensor %zu (layer %zu)", shown++ == 0 ? ":" : ",",
                    diff->layers[i].missing, i);
        }
    }
    fprintf(stream, "%s. If that is meant, say --partial.\n",
            shown < diff->missing_outputs ? " and more" : "");
}

void print_release(FILE *stream, const model_diff *diff)
{
    static const char *const exactly[] = {
        [RELEASE_CURRENT] = "The device is exactly " CURRENT_RELEASE ".",
        [RELEASE_EARLIER] = "The device is exactly " EARLIER_RELEASE ".",
        [RELEASE_EITHER] = "The device is exactly TFLite Micro: both releases (profiles tflm-f64 "
                           "and tflm) agree on the dumped layers.",
    };
    static const char *const nearly[] = {
        [RELEASE_CURRENT] = "Judged against " CURRENT_RELEASE ", which fits the device best.",
        [RELEASE_EARLIER] = "Judged against " EARLIER_RELEASE ", which fits the device best.",
        [RELEASE_EITHER] = "Judged against " CURRENT_RELEASE "; earlier releases fit no better.",
    };
    const bool is_exact = model_diff_agrees(diff) && diff->counts[LAYER_UNCHECKED] == 0;
    if (diff->samples > 1 && model_diff_agrees(diff)) {
        fprintf(stream, "All %zu samples agree; this is the last.\n", diff->samples);
    } else if (diff->samples > 1) {
        fprintf(stream, "This is sample %zu, the first of %zu that doesn't agree.\n", diff->sample,
                diff->samples);
    }
    if (diff->counts[LAYER_UNCHECKED] != 0) {
        fputs("An unchecked layer may be wrong. qexact lacks it, or needs the dumped output of one "
              "that it lacks.\n",
              stream);
    }
    if (ref_profile_in_use() != NULL && diff->compared != 0) {
        fprintf(stream, "%s the profile file %s.\n",
                is_exact ? "The device is exactly" : "Judged against", ref_profile_in_use()->name);
    }
    if (diff->release != RELEASE_NOT_ASKED && diff->compared != 0) {
        fprintf(stream, "%s%s\n",
                diff->mixes_releases
                    ? "The device mixes two releases, so it is exactly neither (--profile OP=P "
                      "states a mix). "
                    : "",
                (is_exact ? exactly : nearly)[diff->release]);
    }
}

void print_model_diff(FILE *stream, const model_diff *diff)
{
    print_table(stream, diff);
    if (diff->differing_inputs != 0) {
        fputs("\nThe device had another input than --input. Its layers are judged on its own.\n",
              stream);
    }
    bool first = true;
    for (size_t i = 0; i < diff->graph->node_count; i++) {
        if (layer_stands_for_fault(&diff->layers[i])) {
            print_fault(stream, diff, i, first);
            first = false;
        }
    }
    fputc('\n', stream);
    print_release(stream, diff);
    print_dump_gaps(stream, diff);
    print_layer_counts(stream, diff);
}
