// A failure in words.
#include "explain/describe.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/checks.h"
#include "core/layers.h"
#include "factors.h"
#include "formats/tensor_file.h"
#include "ref/profile.h"
#include "traits.h"

#define SHOWN_ELEMENTS 3
#define SHOWN_LOG_LINES 8

void describe_real(FILE *stream, double value, bool is_f32)
{
    char text[32];
    if (value > -1e15 && value < 1e15 && value == (double)(int64_t)value) {
        fprintf(stream, "%.0f", value);
        return;
    }
    for (int digits = 1; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        const double read = strtod(text, NULL);
        if (is_f32 ? (float)read == (float)value : read == value) {
            break;
        }
    }
    fputs(text, stream);
}

void describe_value(FILE *stream, qx_type type, const void *data, size_t element)
{
    const int64_t bits = qx_load_element(type, data, element);
    if (type == QX_F32) {
        describe_real(stream, qx_f32_of_bits((uint32_t)bits), true);
        fprintf(stream, " (0x%08" PRIx64 ")", (uint64_t)bits);
    } else if (type == QX_F64) {
        describe_real(stream, qx_f64_of_bits((uint64_t)bits), false);
        fprintf(stream, " (0x%016" PRIx64 ")", (uint64_t)bits);
    } else if (qx_type_in(type, QX_FLOAT_TYPES)) {
        fprintf(stream, "0x%04" PRIx64, (uint64_t)bits);
    } else {
        fprintf(stream, "%" PRId64, bits);
    }
}

void print_shell_word(FILE *stream, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:=,@";
    if (word[0] != '\0' && word[strspn(word, plain)] == '\0') {
        fputs(word, stream);
        return;
    }
    arena memory = {0};
    fputc('\'', stream);
    for (const char *at = word; *at != '\0';) {
        const size_t length = strcspn(at, "'");
        print_as_text(stream, arena_print(&memory, "%.*s", (int)length, at));
        fputs(at[length] == '\'' ? "'\\''" : "", stream);
        at += length + (at[length] == '\'');
    }
    fputc('\'', stream);
    arena_clear(&memory);
}

static void print_buffer_name(FILE *stream, const qx_call *call, size_t slot)
{
    if (slot < call->input_count) {
        fprintf(stream, "input %zu", slot);
    } else if (slot < call->input_count + call->output_count) {
        fprintf(stream, "output %zu", slot - call->input_count);
    } else {
        fputs("the memory that it asked for", stream);
    }
}

static void print_misdeed(FILE *stream, const qx_call *call, const qx_findings *found)
{
    static const struct {
        const char *text;
        bool names_buffer;
    } misdeeds[QX_MISDEED_COUNT] = {

        [QX_MISDEED_WROTE_BEFORE] = {"the port wrote before the start of ", true},
        [QX_MISDEED_WROTE_AFTER] = {"the port wrote past the end of ", true},
        [QX_MISDEED_CHANGED_INPUT] = {"the port changed an input", false},
        [QX_MISDEED_WROTE_ON_REFUSAL] = {"the port refused the call, yet wrote to ", true},
        [QX_MISDEED_UNSTABLE] = {"a second run gave another answer: the port leaves outputs "
                                 "unwritten, reads them, or keeps state",
                                 false},
        [QX_MISDEED_ALIGNMENT] = {"the answer changed when the buffers moved", false},
    };
    fprintf(stream, "%s", misdeeds[found->misdeed].text);
    if (misdeeds[found->misdeed].names_buffer) {
        print_buffer_name(stream, call, found->slot);
    }
    if (found->input_offset != 0 || found->output_offset != 0) {
        fprintf(stream, " (input %zu and output %zu bytes past alignment)", found->input_offset,
                found->output_offset);
    }
}

static void print_difference(FILE *stream, const result *failed)
{
    const judgement *judged = &failed->judged;
    const qx_type type = failed->vector->call.outputs[judged->output].type;
    const bool one = judged->differing == 1;
    fprintf(stream, "%zu of %zu element%s differ%s, %s %" PRIu64 "%s", judged->differing,
            judged->compared, judged->compared == 1 ? "" : "s", one ? "s" : "",
            one                   ? "by"
            : judged->widest == 1 ? "all by"
                                  : "by up to",
            judged->widest, qx_type_in(type, QX_FLOAT_TYPES) ? " ulp" : "");
}

void describe_headline(FILE *stream, const result *failed)
{
    const qx_findings *found = &failed->given->found;
    const qx_status expected = failed->vector->error;
    if (failed->judged.outcome != VERDICT_MISMATCH) {
        fputs(verdict_name(failed->judged.outcome), stream);
    } else if (found->misdeed != QX_MISDEED_NONE) {
        print_misdeed(stream, &failed->vector->call, found);
    } else if (found->status == expected) {
        print_difference(stream, failed);
    } else if (found->status == QX_OK) {
        fprintf(stream, "want error %s, got an answer", qx_status_name(expected));
    } else if (expected == QX_OK) {
        fprintf(stream, "want an answer, got error %s", qx_status_name(found->status));
    } else {
        fprintf(stream, "want error %s, got error %s", qx_status_name(expected),
                qx_status_name(found->status));
    }
    if (failed->given->detail != NULL) {
        fputs(": ", stream);
        print_as_text(stream, failed->given->detail);
    }
}

static void print_coordinates(FILE *stream, const qx_shape *shape, size_t element)
{
    size_t at[QX_MAX_RANK] = {0};
    for (size_t d = shape->rank; d-- > 0; element /= shape->dims[d]) {
        at[d] = element % shape->dims[d];
    }
    fputc('[', stream);
    for (size_t d = 0; d < shape->rank; d++) {
        fprintf(stream, "%s%zu", d == 0 ? "" : ", ", at[d]);
    }
    fputc(']', stream);
}

// The channel, scale and zero point of an element of `shape`, from a tensor that has them.
static void print_encoding(FILE *stream, const qx_tensor *tensor, const qx_shape *shape,
                           size_t element)
{
    const qx_quantization *quantization = &tensor->quantization;
    size_t channel = 0;
    qx_layout layout = {0};
    if (quantization->per_channel) {
        if (!qx_same_shape(&tensor->shape, shape) ||
            qx_layout_of_axis(shape, quantization->axis, &layout) != QX_OK) {
            return;
        }
        channel = element / layout.inner % layout.channels;
        fprintf(stream, " channel %zu,", channel);
    }
    if (quantization->scales != NULL && channel < quantization->count) {
        fputs(" scale ", stream);
        describe_real(stream, quantization->scales[channel], true);
        fprintf(stream, ", zero point %" PRId32 ",", qx_zero_point_of(tensor, channel));
    }
}

static void print_operands(FILE *stream, const qx_call *call, size_t output, size_t element)
{
    const qx_shape *shape = &call->outputs[output].shape;
    // These make an element from many, or from one elsewhere, whatever the shapes happen to be.
    if (qx_op_is(call->op, QX_WEIGHTED | QX_WINDOWED) && shape->rank != 0) {
        fprintf(stream, " channel %zu,", element % shape->dims[shape->rank - 1]);
        return;
    }
    if (qx_op_is(call->op, QX_CONTRACTS) || qx_op_has_attr(call->op, QX_ATTR_PERM) ||
        has_input_that_is(call, QX_INDICES | QX_STATE)) {
        return;
    }
    qx_layout layout = {0};
    if (chooses_scales(call->op) && call->attrs->has_axis && output == 0 &&
        qx_layout_of_axis(shape, call->attrs->axis, &layout) == QX_OK) {
        fprintf(stream, " channel %zu,", element / layout.inner % layout.channels);
    }
    for (size_t i = 0; i < call->input_count; i++) {
        const qx_tensor *input = &call->inputs[i];
        if (input->data != NULL && qx_same_shape(&input->shape, shape)) {
            fputs(i == 0 ? " input " : " and ", stream);
            describe_value(stream, input->type, input->data, element);
            fputc(',', stream);
            print_encoding(stream, input, shape, element);
        }
    }
    if (call->outputs[output].quantization.count != 0) {
        fputs(call->inputs[0].quantization.count != 0 ? " to" : "", stream);
        print_encoding(stream, &call->outputs[output], shape, element);
    }
}

ref_trace trace_of(const qx_call *call, size_t output, size_t element, bool to_wanted)
{
    arena memory = {0};
    qx_tensor *outputs = arena_copy(&memory, call->outputs, call->output_count, sizeof *outputs);
    for (size_t i = 0; i < call->output_count; i++) {
        outputs[i].data = arena_take(&memory, qx_tensor_bytes(&outputs[i]), 1);
    }
    qx_call again = *call;
    again.outputs = outputs;
    ref_trace trace = {.output = output, .element = element};
    const qx_tensor *wanted = &call->outputs[output];
    const bool leads_there = ref_compute(&again, &(ref_run){.trace = &trace}) == QX_OK &&
                             (!to_wanted || !qx_type_in(wanted->type, QX_INTEGER_TYPES) ||
                              qx_load_element(wanted->type, wanted->data, element) ==
                                  qx_load_element(wanted->type, outputs[output].data, element));
    trace.count = leads_there ? trace.count : 0;
    arena_clear(&memory);
    return trace;
}

static void print_steps(FILE *stream, const qx_call *call, size_t output, size_t element)
{
    ref_trace trace = trace_of(call, output, element, true);
    const char *heading = "      reference:";
    if (trace.count == 0) {
        trace = trace_of(call, output, element, false);
        heading = "      the reference differs from this case:";
    }
    for (size_t i = 0; i < trace.count; i++) {
        fprintf(stream, "%s %s ",
                i == 0       ? heading
                : i % 4 == 0 ? "\n        →"
                             : " →",
                trace.steps[i].name);
        describe_real(stream, trace.steps[i].value, false);
    }
    fputs(trace.count != 0 ? "\n" : "", stream);
}

void describe_elements(FILE *stream, const result *failed, size_t most, bool with_steps)
{
    const qx_call *call = &failed->vector->call;
    size_t shown = 0;
    for (size_t output = failed->judged.output;
         failed->judged.differing != 0 && output < call->output_count; output++) {
        const qx_tensor *wanted = &call->outputs[output];
        const size_t count = qx_elements_of(wanted);
        for (size_t i = 0; i < count && shown < most; i++) {
            if (element_matches(failed->vector, failed->given, output, i)) {
                continue;
            }
            fputs("  ", stream);
            if (call->output_count > 1) {
                fprintf(stream, "output %zu ", output);
            }
            print_coordinates(stream, &wanted->shape, i);
            print_operands(stream, call, output, i);
            fputs(" want ", stream);
            describe_value(stream, wanted->type, wanted->data, i);
            fputs(", got ", stream);
            describe_value(stream, wanted->type, failed->given->outputs[output], i);
            fputc('\n', stream);
            if (shown++ == 0 && with_steps) {
                print_steps(stream, call, output, i);
            }
        }
    }
}

// The last lines, which are the ones nearest to the failure.
static void print_log(FILE *stream, const char *log)
{
    size_t lines = 0;
    for (const char *at = log; *at != '\0'; at++) {
        lines += *at == '\n' || at[1] == '\0';
    }
    arena memory = {0};
    for (const char *at = log; lines > 0; lines--) {
        const size_t length = strcspn(at, "\n");
        if (lines <= SHOWN_LOG_LINES) {
            fputs("  log: ", stream);
            print_as_text(stream,
                          arena_print(&memory, "%.*s", length > 200 ? 200 : (int)length, at));
            fputc('\n', stream);
        }
        at += length + (at[length] == '\n');
    }
    arena_clear(&memory);
}

void describe_details(FILE *stream, const result *failed)
{
    describe_elements(stream, failed, SHOWN_ELEMENTS, true);
    describe_context(stream, failed);
}

static void print_shapes(FILE *stream, const qx_tensor *tensors, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (tensors[i].type != QX_ABSENT) {
            fprintf(stream, "%s %s %s", i != 0 ? "," : "", qx_type_name(tensors[i].type),
                    spell_shape(&tensors[i].shape).text);
        }
    }
}

void describe_context(FILE *stream, const result *failed)
{
    const qx_call *call = &failed->vector->call;
    if (failed->judged.outcome == VERDICT_CRASH || failed->judged.outcome == VERDICT_TIMEOUT) {
        fprintf(stream, "  The call: %s of", qx_op_name(call->op));
        print_shapes(stream, call->inputs, call->input_count);
        fputs(" to", stream);
        print_shapes(stream, call->outputs, call->output_count);
        fputc('\n', stream);
    }
    if (failed->vector->why != NULL && failed->judged.outcome == VERDICT_MISMATCH) {
        fputs("  Why this case: ", stream);
        print_as_text(stream, failed->vector->why);
        fputc('\n', stream);
    }
    if (failed->given->log != NULL) {
        print_log(stream, failed->given->log);
    }
}

// The attributes that aren't at their defaults, and the zero points that aren't 0.
static void print_settings(FILE *stream, const qx_call *call)
{
    for (qx_attr attr = 0; attr < QX_ATTR_COUNT; attr++) {
        const qx_attribute *about = &qx_attributes[attr];
        if (!qx_reads_attr(call->op, call->attrs, attr) || about->kind == QX_KIND_F64 ||
            (!about->required && qx_attr_is_default(call->attrs, attr))) {
            continue;
        }
        int32_t words[QX_ATTR_MAX_WORDS];
        const size_t count = qx_attr_get(call->attrs, attr, words);
        fprintf(stream, ", %s", about->name);
        if (about->kind == QX_KIND_NAME) {
            fprintf(stream, " %s", qx_name_of(about->names, words[0]));
        } else if (about->kind == QX_KIND_F32) {
            fputc(' ', stream);
            describe_real(stream, qx_f32_of_bits((uint32_t)words[0]), true);
        } else if (about->kind == QX_KIND_I32) {
            fprintf(stream, " %" PRId32, words[0]);
        } else if (about->kind != QX_KIND_BOOL) {
            fputs(" [", stream);
            for (size_t i = 0; i < count; i++) {
                fprintf(stream, "%s%" PRId32, i != 0 ? ", " : "", words[i]);
            }
            fputc(']', stream);
        }
    }
    const bool has_second = qx_op_is(call->op, QX_WEIGHTED | QX_BROADCASTS);
    const char *const owners[] = {"input", qx_op_is_weighted(call->op) ? "filter" : "input2",
                                  "output"};
    for (size_t i = 0; qx_op_is_layer(call->op) && i < 3; i += has_second ? 1 : 2) {
        if (operand_zero_point(call, i) != 0) {
            fprintf(stream, ", %s zero point %" PRId32, owners[i], operand_zero_point(call, i));
        }
    }
}

void describe_call(FILE *stream, const qx_call *call)
{
    print_shapes(stream, call->inputs, call->input_count);
    print_settings(stream, call);
}

void describe_shrunk(FILE *stream, const result *part)
{
    fputs("Shrunk to", stream);
    describe_call(stream, &part->vector->call);
    fputs(", it still fails:", stream);
    if (part->judged.differing == 0) {
        fputc(' ', stream);
        describe_headline(stream, part);
    }
}

void describe_replay(FILE *stream, const result *failed, const char *suite_options)
{
    fputs("qx verify", stream);
    if (failed->file != NULL) {
        fputc(' ', stream);
        print_shell_word(stream, failed->file);
    } else {
        fputs(suite_options, stream);
    }
    fprintf(stream, " %s ", failed->tested->option);
    print_shell_word(stream, failed->tested->value);
    fputs(" --id ", stream);
    print_shell_word(stream, failed->vector->id);
    if (ref_profile_in_use() != NULL) {
        fputs(" --profile-file ", stream);
        print_shell_word(stream, ref_profile_in_use()->path);
    }
    const bool needs_strict =
        case_rests_on_project_rule(failed->vector) && !failed->tested->built_in;
    fputs(needs_strict ? " --strict" : "", stream);
}
