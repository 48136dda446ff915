// Keeps the faults that give the port's wrong answer, and puts them to the test on fresh values.
#include <math.h>

#include "probe_contest.h"

bool is_modelled(const layer_view *view, const exhibit *shown, size_t element)
{
    if (view->form == FORM_UNKNOWN || view->form >= FORM_ELEMENT || view->terms > MAX_TERMS) {
        return false;
    }
    return model_output(view, element, (fault){0}) == want_at(shown, 0, element);
}

layer_view view_like(const contest *c, const qx_call *call, arena *memory)
{
    layer_view view = view_of(call, memory);
    view.sign = c->view.sign;
    return view;
}

// No trait says whether the second operand is added or subtracted, so the reference is asked.
static int sign_of_addition(prober *p)
{
    const probe made = probe_of(p->call, &p->scratch);
    set_multiplier(&made, 1);
    set_zero_point(&made, 1, 0);
    silence_inputs(&made);
    fill_with(&made, 1, 9);
    const vector_case answered = case_of_call(&made.call, &p->scratch);
    return answered.error == QX_OK && qx_load_element(made.out->type, answered.call.outputs->data,
                                                      0) < zero_point_in(&made.call, THE_OUTPUT)
               ? -1
               : 1;
}

static void vary_reals(prober *p, const probe *made, const layer_view *view)
{
    const int64_t style = random_between(p, 0, 3);
    const int64_t reach = INT64_C(1) << random_between(p, 1, 18);
    const float *failing = p->call->inputs->data;
    for (size_t i = 0; i < view->counts[0]; i++) {
        const double scale = made->out->quantization.scales[channel_of(view, i)];
        const double steps = (double)random_between(p, -reach, reach) / (style == 1 ? 2 : 64);
        const double value = style == 0 ? failing[i] * (1 + steps / (double)reach * 32)
                                        : (style == 2 ? floor(steps) + 0.5 : steps) * scale;
        ((float *)made->in->data)[i] = fabs(value) < 0x1p127 ? (float)value : 0;
    }
}

static void vary_codes(prober *p, const probe *made, size_t input)
{
    const qx_type type = made->in[input].type;
    const int64_t bits = qx_type_bits(type) < 40 ? (int64_t)qx_type_bits(type) : 40;
    const int64_t reach = INT64_C(1) << random_between(p, 0, bits);
    const int64_t style = random_between(p, 0, 4);
    const int64_t centre = style == 2 ? zero_point_in(&made->call, input)
                                      : random_between(p, qx_type_min(type) / (bits > 16 ? 4 : 1),
                                                       qx_type_max(type) / (bits > 16 ? 4 : 1));
    if (style == 2 || (style == 3 && bits <= 16)) {
        fill_between(p, made, input, centre - reach, centre + reach);
        return;
    }
    const int64_t nudge = style == 0 ? 0 : style == 1 ? 2 : reach / 2;
    for (size_t i = qx_elements_of(&made->in[input]); i-- > 0;) {
        const int64_t failing = value_in(p->call, input, i);
        const bool huge = failing > INT64_MAX / 2 || failing < INT64_MIN / 2;
        set_value(made, input, i, huge ? failing : failing + random_between(p, -nudge, nudge));
    }
}

// A bias that brings the focus's sum, or the sum that a rival makes of it, into the output's range.
static void aim_bias(const contest *c, const probe *made, const layer_view *view)
{
    prober *p = c->p;
    const size_t channel = channel_of(view, p->focus);
    const double multiplier =
        view->call->outputs->type == QX_I32 ? 1 : model_multiplier(view, p->focus);
    const int64_t reach = (int64_t)fmin(0x1p28, 128 / fmax(multiplier, 0x1p-30)) + 1;
    const fault aimed = random_between(p, 0, 1) == 0 ? c->rivals[0] : (fault){0};
    set_value(made, THE_BIAS, channel,
              random_between(p, -reach, reach) - model_sum(view, p->focus, aimed));
}

static void vary(const contest *c, const probe *made, const layer_view *view)
{
    prober *p = c->p;
    if (view->form == FORM_QUOTIENT) {
        vary_reals(p, made, view);
        return;
    }
    for (size_t i = 0; i < made->call.input_count; i++) {
        if (is_operand(&made->call, i) || is_bias(&made->call, i)) {
            vary_codes(p, made, i);
        }
    }
    if (is_bias(&made->call, THE_BIAS) && random_between(p, 0, 1) == 0) {
        aim_bias(c, made, view);
    }
}

static bool was_answered(const contest *c, int64_t value)
{
    for (size_t i = 0; i < c->seen_count; i++) {
        if (got_at(c->seen[i], 0, c->p->focus) == value) {
            return true;
        }
    }
    return false;
}

#define WORTH_WRONG 2
#define WORTH_NEW 3
#define PARTS_RIVALS 4
#define WORTH_MOST (WORTH_NEW + PARTS_RIVALS)

// A probe is worth most if it parts the rivals, and has the first give a new wrong answer.
static int worth_of(const contest *c, const layer_view *view, size_t round)
{
    const size_t focus = c->p->focus;
    const int64_t first = model_output(view, focus, c->rivals[0]);
    int worth = first == model_output(view, focus, (fault){0}) ? 0
                : was_answered(c, first)                       ? WORTH_WRONG
                                                               : WORTH_NEW;
    bool parts = c->count == 1 && worth != 0;
    for (size_t i = 1; i < c->count && i < MAX_RIVALS && !parts; i++) {
        const size_t rival = 1 + (i - 1 + round * MAX_RIVALS) % (c->count - 1);
        parts = model_output(view, focus, c->rivals[rival]) != first;
    }
    return worth + (parts ? PARTS_RIVALS : 0);
}

// Draws values, and leaves in the probe those that are worth most.
static int choose_values(const contest *c, const probe *made, size_t round, arena *memory)
{
    prober *p = c->p;
    const layer_view view = view_like(c, &made->call, memory);
    if (view.form != c->view.form) {
        return 0;
    }
    const size_t work = 32 + view.counts[0] + view.counts[1] +
                        view.terms * (c->count < MAX_RIVALS ? c->count + 2 : MAX_RIVALS);
    uint64_t best = p->random;
    int most = -1;
    for (size_t tries = 0; tries < 6 + MAX_WORK / work && most < WORTH_MOST; tries++) {
        const uint64_t start = p->random;
        vary(c, made, &view);
        const int worth = worth_of(c, &view, round);
        best = worth > most ? start : best;
        most = worth > most ? worth : most;
    }
    const uint64_t end = p->random;
    p->random = best;
    vary(c, made, &view);
    p->random = end;
    return most;
}

// Other multipliers may take the port off its faulty path: then a right answer refutes nothing.
static void take_answer(contest *c, const exhibit *shown, bool same_multipliers, arena *memory)
{
    const size_t focus = c->p->focus;
    layer_view view = view_like(c, &shown->vector.call, memory);
    const int64_t got = got_at(shown, 0, focus);
    const bool right = got == want_at(shown, 0, focus);
    if (!is_modelled(&view, shown, focus) || (right && !same_multipliers)) {
        return;
    }
    size_t kept = 0;
    for (size_t i = 0; i < c->count; i++) {
        if (model_output(&view, focus, c->rivals[i]) == got) {
            c->rivals[kept++] = c->rivals[i];
        }
    }
    if (kept == 0 && !same_multipliers && c->rivals[0].kind >= BOUNDS_BELOW_AT) {
        return; // the bounds move with the output's scale
    }
    c->count = kept;
    c->foretold += !right;
    c->distinct += !right && !was_answered(c, got);
    c->moved = c->moved || (c->seen_count != 0 && !was_answered(c, got));
    c->seen[c->seen_count++] = shown;
}

static bool vary_multipliers(const contest *c, const probe *made)
{
    prober *p = c->p;
    for (size_t channel = 0; c->view.channels > 1 && channel < c->view.channels; channel++) {
        scale_multiplier(made, channel, exp2((double)random_between(p, -2000, 0) / 1000));
    }
    // Answers that have all been alike may come from a multiplier that hides the sum.
    const int64_t reach = c->distinct < 2 ? 10000 : 2000;
    return scale_multiplier(made, SIZE_MAX, exp2((double)random_between(p, -reach, reach) / 1000));
}

// Roundings differ only next to a tie, where chance seldom lands: the multiplier is moved to one.
static bool aim_at_tie(const contest *c, probe *made, size_t round, arena *memory)
{
    prober *p = c->p;
    const size_t work = 256 + c->view.counts[0] + c->view.counts[1] + c->view.terms * MAX_RIVALS;
    for (size_t tries = 0; tries < MAX_WORK / work && tries < 200; tries++) {
        const probe tried = probe_of(p->call, memory);
        layer_view view = view_like(c, &tried.call, memory);
        vary(c, &tried, &view);
        const double bias =
            is_bias(p->call, THE_BIAS)
                ? (double)value_in(&tried.call, THE_BIAS, channel_of(&view, p->focus))
                : 0;
        const double product = ((double)model_sum(&view, p->focus, (fault){0}) + bias) *
                               model_multiplier(&view, p->focus);
        if (fabs(product) < 1 ||
            !scale_multiplier(&tried, SIZE_MAX, (floor(product) + 0.5) / product)) {
            continue;
        }
        view = view_like(c, &tried.call, memory);
        if (view.form == c->view.form && worth_of(c, &view, round) >= PARTS_RIVALS) {
            *made = tried;
            return true;
        }
    }
    return false;
}

// Left to chance, a fault may foretell a right answer. One that has given only one value so far is
// made to give another, if it can.
static void leave_to_chance(const contest *c, const probe *made, arena *memory)
{
    const layer_view view = view_like(c, &made->call, memory);
    const size_t work = 256 + view.counts[0] + view.counts[1] + view.terms;
    size_t tries = 0;
    do {
        vary(c, made, &view);
    } while (!c->moved && tries++ < MAX_WORK / work &&
             was_answered(c, model_output(&view, c->p->focus, c->rivals[0])));
}

static void hold_rounds(contest *c)
{
    prober *p = c->p;
    size_t idle = 0;
    for (size_t round = 0; round < MAX_ROUNDS && c->count != 0 && idle < 6; round++) {
        arena memory = {0};
        probe made = probe_of(p->call, &memory);
        bool rescales = round >= 6 && round % 2 == 1;
        bool useful = true;
        if (round % 4 == 2 && round < 16) {
            leave_to_chance(c, &made, &memory);
        } else if (!(rescales && round % 4 == 1 && c->count > 1 && c->view.form != FORM_QUOTIENT &&
                     stage_of_fault(&c->view, c->rivals[0]) == STAGE_RESCALE &&
                     aim_at_tie(c, &made, round, &memory))) {
            rescales = rescales && vary_multipliers(c, &made);
            const int worth = choose_values(c, &made, round, &memory);
            useful = (worth != 0 && c->foretold < CONFIRMATIONS) ||
                     (worth % PARTS_RIVALS == WORTH_NEW && c->distinct < 2) ||
                     (worth >= PARTS_RIVALS && c->count > 1);
        }
        const exhibit *shown = useful ? ask_values(p, &made) : NULL;
        if (shown != NULL) {
            take_answer(c, shown, !rescales, &memory);
        }
        idle = shown != NULL ? 0 : idle + 1;
        arena_clear(&memory);
    }
}

contest hold_contest(prober *p)
{
    contest c = {.p = p, .view = view_of(p->call, &p->scratch)};
    c.view.sign = c.view.form == FORM_ADDITION ? sign_of_addition(p) : 1;
    if (is_modelled(&c.view, p->failing, p->focus)) {
        c.rivals =
            faults_for(&c.view, p->focus, got_at(p->failing, 0, p->focus), &c.count, &p->scratch);
        take_answer(&c, p->failing, true, &p->scratch);
        c.foretold = c.distinct = 0;
        hold_rounds(&c);
    }
    return c;
}
