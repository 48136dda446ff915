// Isolates a weighted layer's stages one after another, for a fault that no hypothesis reproduces.
#include <math.h>
#include <stdlib.h>

#include "probe_model.h"

// Terms in one probe, so that their small products stay within the output's range.
#define CHUNK 24
#define MAX_CHUNKS 10

// Gives terms first..end-1 the weights that they have in `source`, and all others none.
static void keep_weights(const prober *p, const layer_view *view, const probe *made,
                         const qx_call *source, size_t first, size_t end)
{
    fill_with(made, 1, zero_point_in(&made->call, 1));
    for (size_t k = first; k < end; k++) {
        const size_t w = term_of(view, p->focus, k, (fault){0}).w;
        if (w < view->counts[1]) {
            set_value(made, 1, w, value_in(source, 1, w));
        }
    }
}

static probe_result try_bias_alone(prober *p)
{
    probe made = plain_probe(p, 1);
    add_bias(&made, &p->scratch);
    fill_between(p, &made, THE_BIAS, 20, 60);
    return try_plain(p, &made);
}

// One weight of 1, with small inputs, gives a wrong answer.
static bool explain_term(prober *p, const layer_view *view, const probe *made, size_t k)
{
    const term at = term_of(view, p->focus, k, (fault){0});
    if (at.w >= view->counts[1] || (at.outside == 0 && at.x >= view->counts[0])) {
        return false;
    }
    const char *weight = input_element_name(p, 1, at.w);
    const char *partner = at.outside != 0 ? "padding" : input_element_name(p, 0, at.x);
    const probe loud = plain_probe(p, 1);
    const probe blank = plain_probe(p, 1);
    fill_with(&loud, 1, 1);
    const size_t stray =
        find_foreign(p, &blank, &loud, 1, arena_take(&p->scratch, view->counts[1], sizeof(bool)));
    if (stray != SIZE_MAX) {
        return conclude(p, STAGE_ADDRESSING,
                        "With an input of zeros %s still changes %s, so it is multiplied by "
                        "something from outside the input.",
                        input_element_name(p, 1, stray), focus_name(p));
    }
    for (size_t input = 0; input < (at.outside == 0 ? 2 : 1); input++) {
        const probe base = plain_probe(p, 1);
        bool *own = arena_take(&p->scratch, view->counts[input] + 1, sizeof *own);
        own[input == 1 ? at.w : at.outside == 0 ? at.x : view->counts[0]] = true;
        set_value(&base, 1 - input, input == 0 ? at.w : at.x, 1);
        fill_with(&loud, input, 5);
        const size_t foreign = find_foreign(p, &base, &loud, input, own);
        if (foreign != SIZE_MAX) {
            return conclude(p, STAGE_ADDRESSING,
                            "For %s it multiplies %s by %s; the right factor is %s.", focus_name(p),
                            input == 0 ? weight : partner, input_element_name(p, input, foreign),
                            input == 0 ? partner : weight);
        }
    }
    const exhibit *shown = ask_values(p, made);
    if (result_of(p, shown) != PROBE_WRONG || try_bias_alone(p) != PROBE_RIGHT) {
        return false;
    }
    const int64_t got = got_at(shown, 0, p->focus);
    const int64_t want = want_at(shown, 0, p->focus);
    if (got == 2 * want || got == 0) {
        const bool misplaced = got == 0 && skips_or_pads(view);
        return conclude(p, misplaced ? STAGE_ADDRESSING : STAGE_SUM,
                        "For %s it %s the product of %s and %s%s.", focus_name(p),
                        got == 0 ? "leaves out" : "counts", partner, weight,
                        got == 0 ? "" : " twice");
    }
    // It may have read outside the tensors.
    return conclude(p, STAGE_UNKNOWN, "For %s it makes %lld of the product of %s and %s, not %lld.",
                    focus_name(p), (long long)got, partner, weight, (long long)want);
}

// Halves the terms of a wrong probe for as long as one half is wrong by itself.
static bool explain_small_sum(prober *p, const layer_view *view, const probe *made, size_t first,
                              size_t end)
{
    const probe source = probe_of(&made->call, &p->scratch);
    while (end - first > 1) {
        const size_t middle = first + (end - first) / 2;
        keep_weights(p, view, made, &source.call, first, middle);
        const probe_result lower = try_probe(p, made);
        if (lower == PROBE_WRONG) {
            end = middle;
            continue;
        }
        keep_weights(p, view, made, &source.call, middle, end);
        const probe_result upper = try_probe(p, made);
        if (upper != PROBE_WRONG) {
            return false;
        }
        first = middle;
    }
    return explain_term(p, view, made, first);
}

// Returns how small products fare; where they are wrong, it may have come to a conclusion.
static probe_result try_small_sums(prober *p, const layer_view *view)
{
    const size_t chunks = (view->terms + CHUNK - 1) / CHUNK;
    const size_t tried = chunks < 4 ? 4 : chunks < MAX_CHUNKS ? chunks : MAX_CHUNKS;
    const probe source = plain_probe(p, 1);
    const probe made = plain_probe(p, 1);
    for (size_t nth = 0; nth < tried && chunks != 0; nth++) {
        const size_t first = (chunks - 1) * (tried - 1 - nth) / (tried - 1) * CHUNK;
        const size_t end = first + CHUNK < view->terms ? first + CHUNK : view->terms;
        fill_between(p, &source, 1, 1, end - first > 6 ? 2 : 3);
        fill_between(p, &made, 0, 1, end - first > 6 ? 3 : 7);
        keep_weights(p, view, &made, &source.call, first, end);
        const probe_result fared = try_plain(p, &made);
        if (fared == PROBE_WRONG) {
            explain_small_sum(p, view, &made, first, end);
        }
        if (fared != PROBE_RIGHT) {
            return fared;
        }
    }
    return PROBE_RIGHT;
}

static bool probe_small_bias(prober *p)
{
    if (!is_bias(p->call, THE_BIAS) || try_bias_alone(p) != PROBE_WRONG) {
        return false;
    }
    const layer_view view = view_of(p->call, &p->scratch);
    const probe made = plain_probe(p, 1);
    for (size_t k = 0, count = 0; k < view.terms && count < 40; k++) {
        const term at = term_of(&view, p->focus, k, (fault){0});
        if (at.outside == 0 && at.w < view.counts[1]) {
            set_value(&made, 1, at.w, 1);
            count++;
        }
    }
    fill_with(&made, 0, view.terms < 8 ? 15 : 2);
    const exhibit *shown = ask_values(p, &made);
    return result_of(p, shown) == PROBE_RIGHT && want_at(shown, 0, p->focus) >= 15 &&
           conclude(p, STAGE_BIAS,
                    "A small bias alone comes out wrong at %s, and a small sum right.",
                    focus_name(p));
}

// Whether the probe's accumulator is right to about 1 part in 50.
static bool is_roughly_right(prober *p, const probe *made, int64_t accumulator)
{
    set_multiplier(made, exp2(-fmax(1, ceil(log2((fabs((double)accumulator) + 1) / 100)))));
    const exhibit *shown = ask_values(p, made);
    return shown != NULL && gap_at(&shown->vector, &shown->given, 0, p->focus).size <= 1;
}

// The values of terms first..end-1 in `source` under a unit multiplier, with a bias that brings
// their sum back into range. Unanswered if the port doesn't take that bias rightly by itself.
static probe_result try_exact_sum(prober *p, const layer_view *view, const qx_call *source,
                                  size_t first, size_t end)
{
    probe made = probe_of(source, &p->scratch);
    keep_weights(p, view, &made, source, first, end);
    const layer_view kept = view_of(&made.call, &p->scratch);
    const int64_t sum = model_sum(&kept, p->focus, (fault){0});
    const int64_t bias = llabs(sum) > 100 ? -sum : 0;
    if (bias != 0) {
        add_bias(&made, &p->scratch);
    }
    set_multiplier(&made, 1);
    if (is_bias(&made.call, THE_BIAS)) {
        fill_with(&made, THE_BIAS, 0);
        set_value(&made, THE_BIAS, channel_of(view, p->focus), bias);
    }
    const probe_result fared = try_plain(p, &made);
    if (fared != PROBE_WRONG || bias == 0) {
        return fared;
    }
    silence_inputs(&made);
    set_value(&made, THE_BIAS, channel_of(view, p->focus), bias);
    return is_roughly_right(p, &made, bias) ? PROBE_WRONG : PROBE_UNANSWERED;
}

// Whether the sum is known to have room for a product of this size, of either sign.
static bool holds_sum_of(prober *p, const layer_view *view, int64_t size)
{
    if (llabs(size) <= 127) {
        return true;
    }
    const probe made = plain_probe(p, 1);
    fill_with(&made, 0, 50);
    fill_with(&made, 1, 7);
    return try_exact_sum(p, view, &made.call, 0, view->terms < 16 ? view->terms : 16) ==
           PROBE_RIGHT;
}

// One wrong term may come from its operands, their offsets or a narrow accumulator. It is an
// operand if that is wrong beside a factor of 1, and right beside a factor of 0.
static bool explain_large_term(prober *p, const layer_view *view, size_t k)
{
    const term at = term_of(view, p->focus, k, (fault){0});
    const size_t places[2] = {at.x, at.w};
    const bool exists = at.outside == 0 && at.x < view->counts[0] && at.w < view->counts[1];
    for (size_t input = 0; exists && input < 2; input++) {
        const size_t other = 1 - input;
        const int64_t code = value_in(p->call, input, places[input]);
        const int64_t zero = zero_point_in(p->call, other);
        const probe made = probe_of(p->call, &p->scratch);
        set_value(&made, other, places[other], zero + (zero > 0 ? -1 : 1));
        if (llabs(code) > 255 || try_exact_sum(p, view, &made.call, k, k + 1) != PROBE_WRONG) {
            continue;
        }
        set_value(&made, input, places[input], zero_point_in(p->call, input));
        const bool own_zero_is_right = try_exact_sum(p, view, &made.call, k, k + 1) == PROBE_RIGHT;
        set_value(&made, input, places[input], code);
        set_value(&made, other, places[other], zero);
        if (own_zero_is_right && holds_sum_of(p, view, code - zero_point_in(p->call, input)) &&
            try_exact_sum(p, view, &made.call, k, k + 1) == PROBE_RIGHT) {
            return conclude(p, STAGE_PRODUCTS,
                            "Small values come out right, but the code %lld in %s gives a wrong "
                            "product.",
                            (long long)code, input_element_name(p, input, places[input]));
        }
    }
    return conclude(p, STAGE_UNKNOWN,
                    "Small values come out right, but one of this case's terms is wrong by itself, "
                    "before any rescale.");
}

// Halves the terms until one is wrong by itself, or both halves are right.
static bool explain_large_sum(prober *p, const layer_view *view)
{
    size_t first = 0;
    size_t end = view->terms;
    while (end - first > 1) {
        const size_t middle = first + (end - first) / 2;
        const probe_result lower = try_exact_sum(p, view, p->call, first, middle);
        const probe_result upper =
            lower == PROBE_RIGHT ? try_exact_sum(p, view, p->call, middle, end) : lower;
        if (upper == PROBE_RIGHT) {
            return conclude(p, STAGE_SUM,
                            "For %s it gets a sum of %zu terms wrong, but each half of them right.",
                            focus_name(p), end - first);
        }
        if (upper == PROBE_UNANSWERED) {
            return false;
        }
        if (lower == PROBE_WRONG) {
            end = middle;
        } else {
            first = middle;
        }
    }
    return end != first && explain_large_term(p, view, first);
}

static bool probe_large_values(prober *p, const layer_view *view)
{
    const probe_result exact = try_exact_sum(p, view, p->call, 0, view->terms);
    if (exact != PROBE_RIGHT) {
        return exact == PROBE_WRONG && explain_large_sum(p, view);
    }
    const int64_t bias =
        is_bias(p->call, THE_BIAS) ? value_in(p->call, THE_BIAS, channel_of(view, p->focus)) : 0;
    const probe made = probe_of(p->call, &p->scratch);
    return bias > INT64_MIN / 2 && bias < INT64_MAX / 2 &&
           is_roughly_right(p, &made, bias + model_sum(view, p->focus, (fault){0})) &&
           probe_last_stages(p);
}

bool probe_weighted_stages(prober *p)
{
    const layer_view view = view_of(p->call, &p->scratch);
    if (view.form != FORM_WEIGHTED ||
        model_output(&view, p->focus, (fault){0}) != want_at(p->failing, 0, p->focus)) {
        return false;
    }
    probe blank = plain_probe(p, 1);
    // An error below 0 must show in a u8 too.
    set_zero_point(&blank, THE_OUTPUT,
                   zero_point_in(p->call, THE_OUTPUT) != 0 && blank.out->type == QX_U8 ? 64 : 0);
    const probe_result empty = try_plain(p, &blank);
    if (empty == PROBE_WRONG && !is_bias(p->call, THE_BIAS)) {
        add_bias(&blank, &p->scratch);
        if (try_plain(p, &blank) == PROBE_RIGHT) {
            return conclude(
                p, STAGE_BIAS,
                "Where there is no bias, it adds something to %s. With a bias of zeros it doesn't.",
                focus_name(p));
        }
    }
    if (empty != PROBE_RIGHT) {
        return probe_zero_points(p);
    }
    if (try_small_sums(p, &view) != PROBE_RIGHT) {
        return p->found.count != 0;
    }
    return probe_small_bias(p) || probe_zero_points(p) || probe_large_values(p, &view);
}
