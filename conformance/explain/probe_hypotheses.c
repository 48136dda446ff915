// Keeps the faults that give the port's wrong answer, and puts them to the test on fresh values.
#include <math.h>

#include "probe_model.h"

#define CONFIRMATIONS 10 // wrong answers that a fault must foretell
#define AMPLE_SUPPORT 12 // from other cases, which makes up for some of those
#define MAX_ROUNDS 36
#define MAX_WORK 150000 // terms and elements, in the search for one probe
#define MAX_RIVALS 24   // that a search tries to part
#define MAX_TERMS 70000

typedef struct contest {
    prober *p;
    layer_view view; // of the failing call
    fault *rivals;
    size_t count;
    const exhibit *seen[MAX_ROUNDS + 1];
    size_t seen_count;
    size_t foretold;
    size_t distinct; // among the wrong answers foretold
} contest;

static bool is_modelled(layer_view *view, const exhibit *shown, size_t element)
{
    if (view->form == FORM_UNKNOWN || view->form >= FORM_ELEMENT || view->terms > MAX_TERMS) {
        return false;
    }
    return model_output(view, element, (fault){0}) == want_at(shown, 0, element);
}

static layer_view view_like(const contest *c, const qx_call *call, arena *memory)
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
    const qx_params *params = &view->params;
    double multiplier = 1;
    if (params->multipliers != NULL) {
        multiplier = ldexp(params->multipliers[channel], params->shifts[channel] - 31);
    } else if (params->f32_multipliers != NULL) {
        multiplier = qx_f32_of_bits((uint32_t)params->f32_multipliers[channel]);
    }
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

#define PARTS_RIVALS 4
#define WORTH_MOST 7

// A probe is worth most if it parts the rivals, and has the first give a new wrong answer.
static int worth_of(const contest *c, const layer_view *view, size_t round)
{
    const size_t focus = c->p->focus;
    const int64_t first = model_output(view, focus, c->rivals[0]);
    int worth = first == model_output(view, focus, (fault){0}) ? 0 : was_answered(c, first) ? 2 : 3;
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

static void hold_rounds(contest *c)
{
    prober *p = c->p;
    size_t idle = 0;
    for (size_t round = 0; round < MAX_ROUNDS && c->count != 0 && idle < 6; round++) {
        arena memory = {0};
        const probe made = probe_of(p->call, &memory);
        const bool rescales = round >= 6 && round % 2 == 1 && vary_multipliers(c, &made);
        // Every fourth probe is left to chance, where a fault may foretell a right answer.
        const bool by_chance = round % 4 == 2 && round < 16;
        int worth = 0;
        if (by_chance) {
            const layer_view view = view_like(c, &made.call, &memory);
            vary(c, &made, &view);
        } else {
            worth = choose_values(c, &made, round, &memory);
        }
        const bool useful = by_chance || (worth != 0 && c->foretold < CONFIRMATIONS) ||
                            (worth % PARTS_RIVALS == 3 && c->distinct < 2) ||
                            (worth >= PARTS_RIVALS && c->count > 1);
        const exhibit *shown = useful ? ask_values(p, &made) : NULL;
        if (shown != NULL) {
            take_answer(c, shown, !rescales, &memory);
        }
        idle = shown != NULL ? 0 : idle + 1;
        arena_clear(&memory);
    }
}

// Whether the fault gives the whole answer, judged by at most `samples` elements and the first
// wrong one.
static bool reproduces(const layer_view *view, const exhibit *shown, fault wrong, size_t samples)
{
    const size_t count = qx_elements_of(view->call->outputs);
    const size_t first = shown->judged.element;
    bool same = model_output(view, first, wrong) == got_at(shown, 0, first);
    samples = samples < MAX_WORK / (view->terms + 1) ? samples : MAX_WORK / (view->terms + 1);
    for (size_t i = 0; same && i < count && i < samples; i++) {
        const size_t element = count <= samples ? i : (i * 2654435761U) % count;
        same = model_output(view, element, wrong) == got_at(shown, 0, element);
    }
    return same;
}

// How the rivals fare on the port's other failures.
typedef struct support {
    size_t consulted;
    size_t cases[MAX_RIVALS]; // whose first wrong element it gives, and again if it gives the rest
    uint32_t beats[MAX_RIVALS]; // a bit for each rival that misses a case which this one gives
} support;

static support support_of(const contest *c)
{
    support found = {0};
    for (const exhibit *each = c->p->lab->kept->of[c->p->call->op];
         each != NULL && found.consulted < 400; each = each->next) {
        if (!exhibit_has_values(each) || each->judged.differing == 0 || each->is_experiment) {
            continue;
        }
        arena memory = {0};
        layer_view view = view_like(c, &each->vector.call, &memory);
        uint32_t giving = 0;
        const bool counts = view.form == c->view.form && view.terms <= 4096 &&
                            is_modelled(&view, each, each->judged.element);
        found.consulted += counts;
        for (size_t i = 0; counts && i < c->count; i++) {
            if (reproduces(&view, each, c->rivals[i], 0)) {
                giving |= QX_BIT(i);
                found.cases[i] += 1 + reproduces(&view, each, c->rivals[i], 16);
            }
        }
        for (size_t i = 0; i < c->count; i++) {
            found.beats[i] |= (giving & QX_BIT(i)) != 0 ? ~giving : 0;
        }
        arena_clear(&memory);
    }
    return found;
}

// Whether `rival` only restates `first` in a way that nobody would write.
static bool is_restatement(fault rival, fault first, stage step)
{
    return first.kind == LARGEST_STARTS_AT_0 ||
           (step == STAGE_RESCALE &&
            (rival.kind == OFFSETS_BEFORE_ROUNDING || rival.kind == ROUNDS_BIAS_APART));
}

static bool holds_everywhere(const contest *c, fault wrong)
{
    bool holds = true;
    for (size_t i = 0; i < c->seen_count && holds; i++) {
        arena memory = {0};
        const layer_view view = view_like(c, &c->seen[i]->vector.call, &memory);
        holds = reproduces(&view, c->seen[i], wrong, 256);
        arena_clear(&memory);
    }
    return holds;
}

static bool tell(contest *c)
{
    prober *p = c->p;
    // One that gives every element beats one that gives only the focus.
    size_t whole = 0;
    for (size_t i = 0; i < c->count && i < MAX_RIVALS; i++) {
        if (holds_everywhere(c, c->rivals[i])) {
            c->rivals[whole++] = c->rivals[i];
        }
    }
    c->count = whole != 0 ? whole : c->count;
    c->count = c->count < MAX_RIVALS ? c->count : MAX_RIVALS;

    // A shrunk case is too plain to part some faults, such as a product's width from the sum's.
    const support others = support_of(c);
    size_t best = 0;
    for (size_t i = 1; i < c->count; i++) {
        best = others.cases[i] > others.cases[best] ? i : best;
    }
    const fault first = c->rivals[best];
    const stage step = stage_of_fault(&c->view, first);
    // In one small case, many rules agree on where an element lies.
    const size_t cases = others.cases[best];
    if (step == STAGE_ADDRESSING && first.kind != TAKES_OTHER_CHANNEL &&
        (whole == 0 || (cases < AMPLE_SUPPORT / 2 && cases < 2 * others.consulted))) {
        return false;
    }
    // Many faults give one constant.
    const bool varied = c->distinct >= 2 || step == STAGE_CLAMP || step == STAGE_ADDRESSING ||
                        first.kind == LARGEST_STARTS_AT_0;
    if (!(varied && c->foretold >= CONFIRMATIONS) && cases < AMPLE_SUPPORT) {
        return false;
    }
    // A window without any term may as well have been looked for in the wrong place.
    if (first.kind == DROPS_TERMS && first.b == 0 && c->view.windowed) {
        return false;
    }
    const char *opening = whole != 0 ? "Here" : arena_print(&p->scratch, "At %s", focus_name(p));
    const char *words = fault_in_words(&c->view, first, &p->scratch);
    for (size_t i = 0; i < c->count; i++) {
        const bool beaten =
            (others.beats[best] & QX_BIT(i)) != 0 && (others.beats[i] & QX_BIT(best)) == 0;
        if (stage_of_fault(&c->view, c->rivals[i]) != step && !beaten &&
            2 * others.cases[i] >= others.cases[best] &&
            !is_restatement(c->rivals[i], first, step)) {
            return conclude(p, STAGE_UNKNOWN, "%s it answers as if %s, or as if %s.", opening,
                            words, fault_in_words(&c->view, c->rivals[i], &p->scratch));
        }
    }
    return conclude(p, step, "%s it answers as if %s.", opening, words);
}

bool probe_hypotheses(prober *p)
{
    contest c = {.p = p, .view = view_of(p->call, &p->scratch)};
    c.view.sign = c.view.form == FORM_ADDITION ? sign_of_addition(p) : 1;
    if (!is_modelled(&c.view, p->failing, p->focus)) {
        return false;
    }
    c.rivals =
        faults_for(&c.view, p->focus, got_at(p->failing, 0, p->focus), &c.count, &p->scratch);
    take_answer(&c, p->failing, true, &p->scratch);
    c.foretold = c.distinct = 0;
    hold_rounds(&c);
    return c.count != 0 && c.foretold >= CONFIRMATIONS / 3 && tell(&c);
}
