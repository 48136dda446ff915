// Finds what a port's failures have in common. Each phrase is a fact about all of them, and is said
// only where chance would hardly have made it so.
#include <math.h>

#include "conformance/describe.h"
#include "conformance/evidence.h"
#include "traits.h"

// The most that the odds of a pattern may be, if failures struck at random.
#define CHANCE 0.001

// Following one element through the reference computes its whole call, so only some are followed.
#define TRACED_BYTES ((size_t)2 << 20)
#define TRACED_IN_A_CASE 8

static void say(patterns *found, const char *phrase)
{
    if (found->count < MAX_PATTERNS) {
        found->phrases[found->count++] = phrase;
    }
}

static bool was_compared(const exhibit *shown)
{
    return shown->vector.error == QX_OK && shown->given.found.status == QX_OK;
}

static bool differs_at(const exhibit *shown, size_t element)
{
    return shown->judged.differing != 0 &&
           !element_matches(&shown->vector, &shown->given, 0, element);
}

// Whether the trait holds for all that differs. A case counts as one draw, as its elements aren't
// independent.
static bool is_telling(const scope *about, const trait *tried, bool of_elements)
{
    double draws = 0;
    double cases = 0;
    double share = 0;
    for (const exhibit *each = scope_next(about, NULL); each != NULL;
         each = scope_next(about, each)) {
        const qx_call *call = &each->vector.call;
        const size_t count = !was_compared(each) ? 0
                             : of_elements       ? qx_elements_of(call->outputs)
                                                 : 1;
        size_t holding = 0;
        size_t differing = 0;
        for (size_t i = 0; i < count; i++) {
            const bool holds = tried->holds(call, i, tried->parameter);
            const bool differs = of_elements ? differs_at(each, i) : each->judged.differing != 0;
            if (differs && !holds) {
                return false;
            }
            holding += holds;
            differing += differs;
        }
        cases += count != 0;
        share += count != 0 ? (double)holding / (double)count : 0;
        draws += differing == 0 ? 0 : 1 + log2((double)differing);
    }
    return draws != 0 && share < 0.9 * cases && pow(share / cases, draws) < CHANCE;
}

static void say_traits(const scope *about, const trait *traits, size_t count, bool of_elements,
                       patterns *found)
{
    const trait *said = NULL;
    for (size_t i = 0; i < count; i++) {
        if ((said == NULL || said->holds != traits[i].holds) &&
            is_telling(about, &traits[i], of_elements)) {
            said = &traits[i];
            say(found, said->phrase);
        }
    }
}

static void say_size(const scope *about, patterns *found, arena *memory)
{
    uint64_t widest = 0;
    size_t above = 0;
    size_t below = 0;
    bool floats = false;
    for (const exhibit *each = scope_next(about, NULL); each != NULL;
         each = scope_next(about, each)) {
        const qx_tensor *want = each->vector.call.outputs;
        widest = each->judged.widest > widest ? each->judged.widest : widest;
        floats = floats || qx_type_in(want->type, QX_FLOAT_TYPES);
        const size_t count = each->judged.differing != 0 ? qx_elements_of(want) : 0;
        for (size_t i = 0; i < count; i++) {
            const int64_t right = qx_load_element(want->type, want->data, i);
            const int64_t got = qx_load_element(want->type, each->given.outputs[0], i);
            above += got > right;
            below += got < right;
        }
    }
    if (widest == 1) {
        say(found, floats ? "always 1 ulp" : "always ±1");
    } else if (widest > 1) {
        say(found, arena_print(memory, "as large as %llu%s", (unsigned long long)widest,
                               floats ? " ulp" : ""));
    }
    if (!floats && above + below >= 10 && (above == 0 || below == 0)) {
        say(found, above == 0 ? "always too low" : "always too high");
    }
}

// Of the differing elements that were followed.
typedef struct before_rounding {
    size_t followed;
    size_t negative;
    size_t positive;
    size_t ties;
    size_t near_ties;
} before_rounding;

static double step_named(const ref_trace *trace, const char *name)
{
    for (size_t i = 0; i < trace->count; i++) {
        if (strcmp(trace->steps[i].name, name) == 0) {
            return trace->steps[i].value;
        }
    }
    return NAN;
}

static double off_a_tie(double value)
{
    return fabs(value - floor(value) - 0.5);
}

static void follow(const qx_call *call, size_t element, before_rounding *seen)
{
    static const char *const unrounded[] = {"quotient", "exact product", "average", "product"};
    const ref_trace trace = trace_of(call, element, NULL);
    double value = NAN;
    for (size_t i = 0; i < QX_COUNT_OF(unrounded) && isnan(value); i++) {
        value = step_named(&trace, unrounded[i]);
    }
    // Double rounding has a tie of its own in each of its two steps.
    const double scale = exp2(step_named(&trace, "shift"));
    const bool rounds = qx_type_in(call->outputs->type, QX_INTEGER_TYPES);
    const bool tie = off_a_tie(value) == 0 || (scale < 1 && off_a_tie(value / scale) == 0) ||
                     off_a_tie(step_named(&trace, "after the multiply") * scale) == 0;
    seen->followed++;
    seen->negative += value < 0;
    seen->positive += value > 0;
    seen->ties += rounds && tie;
    seen->near_ties +=
        rounds && (tie || off_a_tie(value) <= fmin(0x1p-20 * fmax(1, fabs(value)), 0.05));
}

static void say_values(const scope *about, patterns *found, arena *memory)
{
    before_rounding seen = {0};
    size_t differing = 0;
    size_t spent = 0;
    for (const exhibit *each = scope_next(about, NULL); each != NULL;
         each = scope_next(about, each)) {
        const qx_call *call = &each->vector.call;
        const size_t count = each->judged.differing != 0 ? qx_elements_of(call->outputs) : 0;
        differing += each->judged.differing;
        for (size_t i = 0, here = 0; i < count && here < TRACED_IN_A_CASE && spent < TRACED_BYTES;
             i++) {
            if (differs_at(each, i)) {
                follow(call, i, &seen);
                spent += call_bytes(call);
                here++;
            }
        }
    }
    const char *among =
        seen.followed < differing ? arena_print(memory, " (all %zu examined)", seen.followed) : "";
    if (seen.followed != 0 && seen.near_ties == seen.followed) {
        say(found, arena_print(memory, "only at %s%s",
                               seen.ties == seen.followed ? "ties" : "or next to ties", among));
    }
    if (seen.followed >= 10 && (seen.negative == seen.followed || seen.positive == seen.followed)) {
        say(found, arena_print(memory, "only for %s values%s",
                               seen.negative != 0 ? "negative" : "positive", among));
    }
}

patterns find_patterns(const scope *about, arena *memory)
{
    patterns found = {0};
    say_size(about, &found, memory);
    say_values(about, &found, memory);
    say_traits(about, element_traits, element_trait_count, true, &found);
    say_traits(about, call_traits, call_trait_count, false, &found);
    return found;
}
