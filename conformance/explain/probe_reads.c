// Finds which input elements an output depends on, and sets them against those that it should.
#include <stdlib.h>

#include "probe_model.h"

// Whether the focus changes when foreign elements first..end-1 take their other values.
static bool responds(prober *p, const exhibit *base, const probe *other, size_t input,
                     const bool *own, size_t first, size_t end)
{
    arena memory = {0};
    const probe made = probe_of(&base->vector.call, &memory);
    for (size_t i = first; i < end; i++) {
        if (!own[i]) {
            qx_store_element(made.in[input].type, made.in[input].data, i,
                             value_in(&other->call, input, i));
        }
    }
    const exhibit *shown = ask_values(p, &made);
    arena_clear(&memory);
    return shown != NULL && want_at(shown, 0, p->focus) == want_at(base, 0, p->focus) &&
           got_at(shown, 0, p->focus) != got_at(base, 0, p->focus);
}

size_t find_foreign(prober *p, const probe *base, const probe *other, size_t input, const bool *own)
{
    size_t first = 0;
    size_t end = qx_elements_of(&base->in[input]);
    while (first < end && own[first]) {
        first++;
    }
    const exhibit *before = first < end ? ask_values(p, base) : NULL;
    if (before == NULL || !responds(p, before, other, input, own, first, end)) {
        return SIZE_MAX;
    }
    while (end - first > 1) {
        const size_t middle = first + (end - first) / 2;
        if (responds(p, before, other, input, own, first, middle)) {
            end = middle;
        } else {
            first = middle;
        }
    }
    // A port that reads stray memory, or keeps state, changes its answer unprompted.
    return responds(p, before, other, input, own, first, end) &&
                   !responds(p, before, other, input, own, 0, 0) &&
                   responds(p, before, other, input, own, first, end)
               ? first
               : SIZE_MAX;
}

static bool is_centred(const layer_view *view)
{
    return (view->form & (FORM_AVERAGE | FORM_LARGEST | FORM_ROW)) == 0;
}

// The value at which an input's element counts for least, and the one furthest from that.
static int64_t quiet_value(const layer_view *view, size_t input)
{
    return is_centred(view) ? zero_point_in(view->call, input)
                            : qx_type_min(view->call->inputs[input].type);
}

static int64_t loud_value(const layer_view *view, size_t input)
{
    const qx_type type = view->call->inputs[input].type;
    const int64_t quiet = quiet_value(view, input);
    if (type == QX_F32 || qx_type_bits(type) > 16) {
        return 100;
    }
    return qx_type_max(type) - quiet + 1 >= quiet - qx_type_min(type) ? qx_type_max(type)
                                                                      : qx_type_min(type);
}

// A call in which any one element of the input shows in the output.
static probe sensitive_to(prober *p, const layer_view *view, size_t input)
{
    const probe made = probe_of(p->call, &p->scratch);
    set_multiplier(&made, view->form == FORM_REDUCTION ? (double)view->terms : 1);
    silence_inputs(&made);
    fill_with(&made, input, quiet_value(view, input));
    if ((view->form & (FORM_WEIGHTED | FORM_PRODUCT)) != 0 && input <= 1) {
        const int64_t quiet = quiet_value(view, 1 - input);
        fill_with(&made, 1 - input, quiet + (loud_value(view, 1 - input) > quiet ? 1 : -1));
    }
    if (view->form == FORM_ROW && made.in->quantization.count == 1) {
        *(float *)made.in->quantization.scales = 0.125F;
        made.attrs->beta = 1;
    }
    if (view->form == FORM_ROW && p->focus < view->counts[0]) {
        set_value(&made, 0, p->focus, loud_value(view, 0));
    }
    return made;
}

static bool touches_padding(const prober *p, const layer_view *view)
{
    for (size_t k = 0; view->windowed && k < view->terms; k++) {
        if (term_of(view, p->focus, k, (fault){0}).outside != 0) {
            return true;
        }
    }
    return false;
}

#define MAX_PIECES 16

// Whether each of the focus's own elements counts rightly, while all others count for nothing.
static bool is_right_alone(prober *p, const layer_view *view, size_t input)
{
    const size_t piece = view->form == FORM_LARGEST ? 1 : 24;
    const int64_t quiet = is_centred(view) ? 0 : quiet_value(view, input);
    const int64_t step = is_centred(view) ? 1 : 60;
    const size_t pieces = (view->terms + piece - 1) / piece;
    const probe made = sensitive_to(p, view, input);
    set_zero_point(&made, input, 0); // what is taken in may be raw codes
    for (size_t round = 0; pieces != 0 && pieces <= MAX_PIECES && round < pieces + 2; round++) {
        fill_with(&made, input, quiet);
        for (size_t k = round % pieces * piece, n = 0; k < view->terms && n < piece; k++, n++) {
            const term at = term_of(view, p->focus, k, (fault){0});
            if ((input == 0 ? at.x : at.w) < view->counts[input]) {
                set_value(&made, input, input == 0 ? at.x : at.w,
                          quiet + step * random_between(p, 1, 4));
            }
        }
        if (try_probe(p, &made) != PROBE_RIGHT) {
            return false;
        }
    }
    return pieces <= MAX_PIECES;
}

static bool tell_foreign(prober *p, const layer_view *view, size_t input, const bool *own,
                         size_t foreign)
{
    const char *read = input_element_name(p, input, foreign);
    size_t last_own = 0;
    size_t owned = 0;
    for (size_t i = qx_elements_of(&p->call->inputs[input]); i-- > 0;) {
        last_own = own[i] && owned++ == 0 ? i : last_own;
    }
    if (input <= 1 && (view->form & ~(FORM_WEIGHTED | FORM_AVERAGE | FORM_LARGEST | FORM_REDUCTION |
                                      FORM_ROW)) == 0) {
        if (foreign < last_own && !touches_padding(p, view) && is_right_alone(p, view, input)) {
            return conclude(p, STAGE_SUM,
                            "Besides its own elements, %s takes in %s, which isn't one of them.",
                            focus_name(p), read);
        }
    }
    const stage step = is_bias(p->call, input) ? STAGE_BIAS : STAGE_ADDRESSING;
    if (owned == 1 && (view->terms == 1 || step == STAGE_BIAS)) {
        return conclude(p, step, "For %s it reads %s; the right element is %s.", focus_name(p),
                        read, input_element_name(p, input, last_own));
    }
    return conclude(p, step, "For %s it reads %s, which has no part in that output.", focus_name(p),
                    read);
}

bool moves_focus(prober *p, const probe *made)
{
    const int64_t before = got_at(p->failing, 0, p->focus);
    const exhibit *shown = ask_values(p, made);
    if (shown == NULL || want_at(shown, 0, p->focus) != want_at(p->failing, 0, p->focus) ||
        got_at(shown, 0, p->focus) == before) {
        return false;
    }
    const probe same = probe_of(p->call, &p->scratch);
    shown = ask_values(p, &same);
    return shown != NULL && got_at(shown, 0, p->focus) == before;
}

static bool probe_foreign_multipliers(prober *p, const layer_view *view)
{
    const size_t own = channel_of(view, p->focus);
    for (int round = 0; view->channels > 1 && round < 2; round++) {
        const probe made = probe_of(p->call, &p->scratch);
        bool changed = true;
        for (size_t c = 0; c < view->channels; c++) {
            changed = changed && (c == own || scale_multiplier(&made, c, round == 0 ? 0.3 : 0.01));
        }
        if (changed && moves_focus(p, &made)) {
            return conclude(p, STAGE_RESCALE, "The multipliers of other channels change %s.",
                            focus_name(p));
        }
    }
    return false;
}

// Of a conversion whose codes have a scale and a zero point for each channel.
static bool probe_foreign_channels(prober *p)
{
    bool used[2] = {false, false}; // the other channels' scales, and their zero points
    for (size_t part = 0; part < 2; part++) {
        const probe made = probe_of(p->call, &p->scratch);
        const qx_tensor *codes = made.in->quantization.per_channel ? made.in : made.out;
        const qx_quantization *each = &codes->quantization;
        if (!each->per_channel || each->count < 2) {
            return false;
        }
        const qx_layout layout = qx_layout_of(codes, true, each->axis);
        for (size_t c = 0; c < each->count; c++) {
            if (c != ref_channel_of(&layout, p->focus) && part == 0) {
                ((float *)each->scales)[c] *= 0.3F;
            } else if (c != ref_channel_of(&layout, p->focus)) {
                ((int32_t *)each->zero_points)[c] = each->zero_points[c] == 1 ? 5 : 1;
            }
        }
        used[part] = moves_focus(p, &made);
    }
    // One of the two may be hidden by a clamp or a code at its zero point, so it names no stage.
    return (used[0] || used[1]) &&
           conclude(p, used[0] && used[1] ? STAGE_ADDRESSING : STAGE_UNKNOWN,
                    "For %s it takes another channel's %s.", focus_name(p),
                    !used[1]  ? "scale"
                    : used[0] ? "scale and zero point"
                              : "zero point");
}

bool probe_foreign_reads(prober *p)
{
    const layer_view view = view_of(p->call, &p->scratch);
    for (size_t input = 0; input < p->call->input_count; input++) {
        const bool *own = is_operand(p->call, input) || is_bias(p->call, input)
                              ? elements_read(&view, p->focus, input, &p->scratch)
                              : NULL;
        if (own == NULL) {
            continue;
        }
        const probe sensitive = sensitive_to(p, &view, input);
        const probe failing = probe_of(p->call, &p->scratch);
        const probe other = probe_of(p->call, &p->scratch);
        fill_with(&other, input, loud_value(&view, input));
        size_t foreign = find_foreign(p, &sensitive, &other, input, own);
        if (foreign == SIZE_MAX) {
            foreign = find_foreign(p, &failing, &other, input, own);
        }
        if (foreign == SIZE_MAX) {
            fill_with(&other, input, quiet_value(&view, input));
            foreign = find_foreign(p, &failing, &other, input, own);
        }
        if (foreign != SIZE_MAX) {
            return tell_foreign(p, &view, input, own, foreign);
        }
    }
    return view.form == FORM_WEIGHTED
               ? probe_foreign_multipliers(p, &view)
               : qx_operation_of(p->call->op)->is_conversion && probe_foreign_channels(p);
}

#define MAX_TERMS_TRIED 12

// The last terms, the first, and some between.
static size_t term_to_try(const layer_view *view, size_t nth)
{
    if (view->terms <= MAX_TERMS_TRIED || nth < 4) {
        return view->terms - 1 - nth;
    }
    return (nth - 4) * (view->terms - 4) / (MAX_TERMS_TRIED - 4);
}

// Whether the same tap is used for the first or the middle pixel of the focus's channel.
static bool tap_works_elsewhere(prober *p, const layer_view *view, size_t k)
{
    const size_t pixels = qx_elements_of(p->call->outputs) / view->channels;
    for (size_t half = 0; half <= 2; half++) {
        const size_t element = (pixels - 1) * half / 2 * view->channels + p->focus % view->channels;
        const term at = term_of(view, element, k, (fault){0});
        if (element != p->focus && at.outside == 0 && at.x < view->counts[0]) {
            const probe made = sensitive_to(p, view, 0);
            set_value(&made, 0, at.x, loud_value(view, 0));
            const exhibit *shown = ask_values(p, &made);
            if (shown != NULL && got_at(shown, 0, element) == want_at(shown, 0, element)) {
                return true;
            }
        }
    }
    return false;
}

// Whether the focus stays at the type's top, be its element the row's largest, least, or like all.
static bool is_row_of_its_own(prober *p, const layer_view *view)
{
    const probe made = sensitive_to(p, view, 0);
    for (int64_t own = -1; own <= 1; own++) {
        fill_with(&made, 0, 0);
        set_value(&made, 0, p->focus, 9 * own);
        const exhibit *shown = ask_values(p, &made);
        if (shown == NULL || got_at(shown, 0, p->focus) != qx_type_max(made.out->type)) {
            return false;
        }
    }
    return true;
}

bool probe_missing_reads(prober *p)
{
    const layer_view view = view_of(p->call, &p->scratch);
    if (!view.windowed && (view.form & (FORM_WEIGHTED | FORM_REDUCTION | FORM_ROW)) == 0) {
        return false;
    }
    const probe made = view.form != FORM_UNKNOWN ? sensitive_to(p, &view, 0) : (probe){0};
    const exhibit *base = view.form != FORM_UNKNOWN ? ask_values(p, &made) : NULL;
    size_t missing = SIZE_MAX;
    size_t used = 0;
    bool in_part = false; // whether another channel at the missing one's tap is used
    for (size_t nth = 0; base != NULL && nth < view.terms && nth < MAX_TERMS_TRIED; nth++) {
        const size_t k = term_to_try(&view, nth);
        const term at = term_of(&view, p->focus, k, (fault){0});
        if (at.outside != 0 || at.x >= view.counts[0]) {
            continue;
        }
        const int64_t before = value_in(&made.call, 0, at.x);
        set_value(&made, 0, at.x, loud_value(&view, 0));
        const exhibit *shown = ask_values(p, &made);
        set_value(&made, 0, at.x, before);
        if (shown == NULL || llabs(want_at(shown, 0, p->focus) - want_at(base, 0, p->focus)) < 3) {
            continue;
        }
        if (got_at(shown, 0, p->focus) != got_at(base, 0, p->focus)) {
            used++;
            in_part = in_part || (missing != SIZE_MAX && k / view.depth == missing / view.depth);
        } else if (missing == SIZE_MAX) {
            missing = k;
        }
    }
    if (missing == SIZE_MAX) {
        return false;
    }
    const bool misplaced = view.windowed && !in_part && tap_works_elsewhere(p, &view, missing);
    // With no term used at all, a multiplier of 0 or a clamp could be the cause.
    if (used == 0 && !misplaced) {
        return view.form == FORM_ROW && is_row_of_its_own(p, &view) &&
               conclude(p, STAGE_ADDRESSING, "It gives %s the value of a row of one element.",
                        focus_name(p));
    }
    // A sum loses its last terms, or some channels of a pixel. Other pixels are lost by looking for
    // them in the wrong place.
    const bool at_edge = view.windowed && !in_part &&
                         (misplaced || skips_or_pads(&view) || missing + 1 != view.terms);
    return conclude(p, at_edge ? STAGE_ADDRESSING : STAGE_SUM, "It leaves %s out of %s.",
                    input_element_name(p, 0, term_of(&view, p->focus, missing, (fault){0}).x),
                    focus_name(p));
}
