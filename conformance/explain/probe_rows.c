// Probes a row-wise layer by changes that leave the reference's answer alone: a constant added to
// the row, and another order.
#include "probe_model.h"

typedef struct row {
    size_t first;
    size_t length;
    int64_t least;
    int64_t most;
} row;

static row row_of_focus(const prober *p, size_t length)
{
    row found = {p->focus - p->focus % length, length, INT64_MAX, INT64_MIN};
    for (size_t i = found.first; i < found.first + length; i++) {
        const int64_t code = value_in(p->call, 0, i);
        found.least = code < found.least ? code : found.least;
        found.most = code > found.most ? code : found.most;
    }
    return found;
}

// Whether the focus always gets the value that is right for one other element of its row.
static bool probe_misplaced(prober *p, row own)
{
    bool *fits = arena_take(&p->scratch, own.length, sizeof *fits);
    memset(fits, true, own.length);
    const probe made = probe_of(p->call, &p->scratch);
    const exhibit *shown = p->failing;
    size_t wrong = 0;
    for (int round = 0; round < 10 && shown != NULL; round++) {
        size_t fitting = 0;
        size_t other = 0;
        for (size_t k = 0; k < own.length; k++) {
            fits[k] = fits[k] && want_at(shown, 0, own.first + k) == got_at(shown, 0, p->focus);
            other = fits[k] ? k : other;
            fitting += fits[k];
        }
        wrong += gap_at(&shown->vector, &shown->given, 0, p->focus).size > 1;
        if (fitting == 0) {
            return false;
        }
        if (fitting == 1 && wrong >= 6) {
            return conclude(p, STAGE_ADDRESSING, "It gives %s the result for %s.", focus_name(p),
                            input_element_name(p, 0, own.first + other));
        }
        fill_between(p, &made, 0, -(4 << round % 5), 4 << round % 5);
        shown = ask_values(p, &made);
    }
    return false;
}

static bool probe_offset(prober *p, row own)
{
    const qx_type type = p->call->inputs->type;
    const int64_t offsets[] = {qx_type_max(type) - own.most, qx_type_min(type) - own.least};
    for (size_t nth = 0; nth < 2; nth++) {
        const probe made = probe_of(p->call, &p->scratch);
        for (size_t i = own.first; i < own.first + own.length; i++) {
            set_value(&made, 0, i, value_in(p->call, 0, i) + offsets[nth]);
        }
        if (offsets[nth] != 0 && moves_focus(p, &made)) {
            // A code that is read with the other signedness does this too, by crossing 0.
            const bool crosses = (own.least < 0) != (own.least + offsets[nth] < 0) ||
                                 (own.most < 0) != (own.most + offsets[nth] < 0);
            const bool mixed = (own.least < 0) != (own.most < 0);
            return conclude(p, crosses && mixed ? STAGE_UNKNOWN : STAGE_SUM,
                            "Adding %lld to its whole row changes %s, so it doesn't work from each "
                            "code's distance to the row's maximum.",
                            (long long)offsets[nth], focus_name(p));
        }
    }
    return false;
}

// The largest code changes places with the first and the last of the others.
static bool probe_order(prober *p, row own)
{
    size_t largest = own.first;
    while (value_in(p->call, 0, largest) != own.most) {
        largest++;
    }
    const size_t places[] = {own.first + (p->focus == own.first),
                             own.first + own.length - 1 - (p->focus == own.first + own.length - 1)};
    for (size_t nth = 0; nth < 2 && largest != p->focus; nth++) {
        const probe made = probe_of(p->call, &p->scratch);
        set_value(&made, 0, largest, value_in(p->call, 0, places[nth]));
        set_value(&made, 0, places[nth], own.most);
        if (places[nth] != largest && moves_focus(p, &made)) {
            return conclude(
                p, STAGE_SUM,
                "Swapping %s and %s changes %s, so the row's maximum or its sum doesn't "
                "treat all elements alike.",
                input_element_name(p, 0, largest), input_element_name(p, 0, places[nth]),
                focus_name(p));
        }
    }
    return false;
}

static probe_result try_distance(prober *p, int64_t distance)
{
    const probe made = probe_of(p->call, &p->scratch);
    fill_with(&made, 0, qx_type_max(made.in->type));
    set_value(&made, 0, p->focus, qx_type_max(made.in->type) - distance);
    const exhibit *shown = ask_values(p, &made);
    return shown != NULL && gap_at(&shown->vector, &shown->given, 0, p->focus).size == 1
               ? PROBE_UNANSWERED
               : result_of(p, shown);
}

static bool probe_distance(prober *p, row own)
{
    const qx_type type = p->call->inputs->type;
    const int64_t half = (qx_type_max(type) - qx_type_min(type) + 1) / 2;
    return own.most - own.least > half && try_distance(p, half - 1) == PROBE_RIGHT &&
           try_distance(p, half / 2) == PROBE_RIGHT && try_distance(p, half + 1) == PROBE_WRONG &&
           conclude(p, STAGE_PRODUCTS,
                    "A code %lld below its row's maximum comes out right and one %lld below wrong, "
                    "as when the difference has %zu bits.",
                    (long long)half - 1, (long long)half + 1, qx_type_bits(type));
}

bool probe_row(prober *p)
{
    const layer_view view = view_of(p->call, &p->scratch);
    if (view.form != FORM_ROW || view.counts[0] != qx_elements_of(p->call->outputs)) {
        return false;
    }
    const row own = row_of_focus(p, view.terms);
    if (own.length == 1) {
        return probe_offset(p, own);
    }
    return probe_misplaced(p, own) || probe_order(p, own) || probe_offset(p, own) ||
           probe_distance(p, own);
}
