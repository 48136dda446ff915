// A port's own arithmetic in words, and as JSON.
#include "fit_report.h"

#include <inttypes.h>
#include <stdlib.h>

#include "explain/describe.h"
#include "reports/identity_report.h"
#include "vectors/jsonl.h"

#define SHOWN_ELEMENTS 3
#define LINE_WIDTH 96

static const char *const roundings[] = {
    [REF_FLOOR] = "down",
    [REF_CEILING] = "up",
    [REF_TOWARD_ZERO] = "toward zero",
    [REF_AWAY_FROM_ZERO] = "away from zero",
    [REF_TIES_UP] = "to nearest, ties up",
    [REF_TIES_DOWN] = "to nearest, ties down",
    [REF_TIES_AWAY] = "to nearest, ties away from zero",
    [REF_TIES_TOWARD_ZERO] = "to nearest, ties toward zero",
    [REF_TIES_EVEN] = "to nearest, ties to even",
    [REF_TIES_ODD] = "to nearest, ties to odd",
    [REF_TO_ODD] = "to odd",
    [REF_NEAREST_EXPONENT] = "to the nearest exponent",
};

static void print_multiplier(FILE *stream, const char *indent, const ref_arithmetic *own)
{
    fprintf(stream, "%sthe multiplier ", indent);
    if (own->multiplier_bits != 0) {
        fprintf(stream, "has %d %sbit%s", own->multiplier_bits,
                own->multiplier == REF_BITS ? "" : "fraction ",
                own->multiplier_bits == 1 ? "" : "s");
    } else {
        fputs(own->multiplier == REF_F32 ? "and the product are f32" : "is a power of two", stream);
    }
    const ref_rounding usual = own->multiplier == REF_F32 ? REF_TIES_EVEN : REF_TIES_UP;
    fprintf(stream, ", rounded %s%s%s\n",
            roundings[own->multiplier_rounding != 0 ? own->multiplier_rounding : usual],
            own->multiplier_from == REF_FROM_SCALES ? ", straight from the scales" : "",
            own->multiplier_carry == REF_CARRY_STAYS       ? "; a carry keeps the shift"
            : own->multiplier_carry == REF_CARRY_SATURATES ? "; a carry saturates"
                                                           : "");
}

// A line for each step that departs from the parent's.
static void print_arithmetic(FILE *stream, const char *indent, const ref_arithmetic *own)
{
    static const char *const overflows[] = {
        [REF_WRAPS] = "wraps",
        [REF_SATURATES_EACH_STEP] = "saturates at each step",
        [REF_SATURATES_AT_END] = "saturates at the end",
    };
    if (own->multiplier != 0) {
        print_multiplier(stream, indent, own);
    }
    if (own->first_rounding != 0) {
        fprintf(stream, "%sthe multiply rounds %s; the shift then rounds %s\n", indent,
                roundings[own->first_rounding], roundings[own->rounding]);
    } else if (own->rounding != 0) {
        fprintf(stream, "%sthe result is rounded once, %s\n", indent, roundings[own->rounding]);
    }
    if (own->accumulator_bits != 0) {
        fprintf(stream, "%sthe accumulator has %d bits, and %s\n", indent, own->accumulator_bits,
                overflows[own->overflow]);
    }
    const struct {
        bool applies;
        const char *words;
    } places[] = {
        {own->order == REF_CHANNEL_HEIGHT_WIDTH, "the sum loops over channel, height, width"},
        {own->order == REF_WIDTH_HEIGHT_CHANNEL, "the sum loops over width, height, channel"},
        {own->order == REF_CHANNEL_WIDTH_HEIGHT, "the sum loops over channel, width, height"},
        {own->bias == REF_BIAS_FIRST, "the sum starts from the bias"},
        {own->bias == REF_BIAS_AFTER_RESCALE, "the bias is rescaled apart, and added afterwards"},
        {own->input_zero_point == REF_IN_BIAS, "the input's zero point is folded into the bias"},
        {own->output_zero_point == REF_BEFORE_ROUNDING,
         "the output's zero point goes in before the rounding"},
    };
    for (size_t i = 0; i < QX_COUNT_OF(places); i++) {
        if (places[i].applies) {
            fprintf(stream, "%s%s\n", indent, places[i].words);
        }
    }
}

static bool are_alike(const ref_arithmetic *one, const ref_arithmetic *other, size_t count)
{
    return memcmp(one, other, count * sizeof *one) == 0;
}

static void print_widths(FILE *stream, const ref_arithmetic own[REF_WIDTH_COUNT])
{
    const bool alike = are_alike(&own[REF_8_BIT], &own[REF_16_BIT], 1);
    for (ref_width width = 0; width < (alike ? 1 : REF_WIDTH_COUNT); width++) {
        if (!alike) {
            fprintf(stream, "    with %d-bit activations:\n", 8 << width);
        }
        const char *indent = alike ? "    " : "      ";
        if (ref_states_nothing(&own[width])) {
            fprintf(stream, "%sas the parent\n", indent);
        }
        print_arithmetic(stream, indent, &own[width]);
    }
}

// The operations from `first` on that have its arithmetic.
static void print_group(FILE *stream, const port_fit *fit, qx_op first, qx_op_set *told)
{
    const ref_arithmetic *own = fit->profile.arithmetic[first];
    size_t checked = 0;
    int column = fprintf(stream, " ");
    for (qx_op op = first; op < QX_OP_COUNT; op++) {
        if (fit->of[op].outcome == fit->of[first].outcome &&
            are_alike(fit->profile.arithmetic[op], own, REF_WIDTH_COUNT)) {
            column += fprintf(stream, "%s", op == first ? "" : ",");
            if (column + (int)strlen(qx_op_name(op)) > LINE_WIDTH) {
                column = fprintf(stream, "\n ");
            }
            column += fprintf(stream, " %s", qx_op_name(op));
            checked += fit->of[op].checked;
            qx_op_set_add(told, op);
        }
    }
    fprintf(stream, " (checked on %zu cases):\n", checked);
    print_widths(stream, own);
}

static void print_failure(FILE *stream, const port_fit *fit, qx_op op)
{
    const op_fit *found = &fit->of[op];
    fprintf(stream, "Not fitted: %s: %s.\n", qx_op_name(op), found->reason);
    if (found->failing == NULL) {
        return;
    }
    if (!ref_states_nothing(&found->nearest)) {
        fputs("  It comes nearest to this, which the case below is judged in:\n", stream);
        print_arithmetic(stream, "    ", &found->nearest);
    }
    const result failed = exhibit_result(fit->tested, found->failing);
    fprintf(stream, "  %s: ", failed.vector->id);
    describe_headline(stream, &failed);
    fputc('\n', stream);
    describe_elements(stream, &failed, SHOWN_ELEMENTS, false);
    if (found->is_replayable) {
        char options[64] = "";
        if (fit->request.seed != GEN_DEFAULT_SEED || fit->request.suite == GEN_FULL) {
            snprintf(options, sizeof options, " --suite full --seed %" PRIu64, fit->request.seed);
        }
        fputs("  Replay: ", stream);
        describe_replay(stream, &failed, options);
        fputc('\n', stream);
    }
}

bool fit_has_own(const port_fit *fit)
{
    bool any = false;
    for (qx_op op = 0; op < QX_OP_COUNT; op++) {
        any |= fit->of[op].outcome == FIT_OWN;
    }
    return any;
}

void print_fit(FILE *stream, const port_fit *fit, bool in_full)
{
    const char *parent = qx_profile_name(fit->profile.parent);
    if (fit_has_own(fit)) {
        fprintf(stream, "Its own arithmetic, with the parent %s (%zu more questions):\n", parent,
                fit->questions);
    } else if (in_full && fit->fitted != 0) {
        fprintf(stream, "Its arithmetic is that of %s (%zu more questions):\n", parent,
                fit->questions);
    }
    qx_op_set told = {{0}};
    for (fit_outcome outcome = FIT_OWN; outcome >= (in_full ? FIT_AS_PARENT : FIT_OWN); outcome--) {
        for (qx_op op = 0; op < QX_OP_COUNT; op++) {
            if (fit->of[op].outcome == outcome && !qx_op_set_has(&told, op)) {
                print_group(stream, fit, op, &told);
            }
        }
    }
    for (qx_op op = 0; in_full && op < QX_OP_COUNT; op++) {
        if (fit->of[op].outcome == FIT_FAILED) {
            print_failure(stream, fit, op);
        }
    }
}

// With the keys and values of a profile file.
static json_t *arithmetic_json(const ref_arithmetic *own)
{
    json_t *settings = json_object();
    for (size_t i = 0; i < REF_SETTING_COUNT; i++) {
        const ref_setting *setting = &ref_settings[i];
        const uint8_t value = ref_setting_value(own, setting);
        if (value != 0) {
            json_object_set_new(settings, setting->key,
                                setting->values.count != 0
                                    ? json_string(setting->values.names[value - 1])
                                    : json_integer(value));
        }
    }
    return settings;
}

// As a line of a vector file, in a string: a JSON reader might change its numbers.
static json_t *case_json(const exhibit *shown)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (stream == NULL) {
        return NULL;
    }
    jsonl_write_case(stream, &shown->vector);
    fclose(stream);
    json_t *line = json_stringn(text, size);
    free(text);
    return json_pack("{ss ss so?}", "id", shown->vector.id, "verdict",
                     verdict_name(shown->judged.outcome), "line", line);
}

static json_t *op_fit_json(const op_fit *found, const ref_arithmetic own[REF_WIDTH_COUNT])
{
    if (found->outcome == FIT_FAILED) {
        return json_pack("{sb ss so so?}", "fits", false, "reason", found->reason, "nearest",
                         arithmetic_json(&found->nearest), "failing_case",
                         found->failing != NULL ? case_json(found->failing) : NULL);
    }
    return json_pack("{sb sI sI so so}", "fits", true, "questions", (json_int_t)found->questions,
                     "checked", (json_int_t)found->checked, "8_bit",
                     arithmetic_json(&own[REF_8_BIT]), "16_bit", arithmetic_json(&own[REF_16_BIT]));
}

json_t *fit_as_json(const port_fit *fit)
{
    if (fit->fitted + fit->failed == 0) {
        return json_null();
    }
    json_t *operations = json_object();
    for (qx_op op = 0; op < QX_OP_COUNT; op++) {
        if (fit->of[op].outcome != FIT_UNANSWERED) {
            json_object_set_new(operations, qx_op_name(op),
                                op_fit_json(&fit->of[op], fit->profile.arithmetic[op]));
        }
    }
    return json_pack("{ss sI so}", "parent", qx_profile_name(fit->profile.parent), "questions",
                     (json_int_t)fit->questions, "operations", operations);
}
