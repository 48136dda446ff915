// Weighs the faults that outlasted a contest, and tells the one that the evidence bears out.
#include "probe_contest.h"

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
        const bool is_native =
            c->rivals[i].kind == SCALES_IN_F32 && c->view.params.f32_multipliers != NULL;
        best = others.cases[i] + (is_native && c->rivals[best].kind != SCALES_IN_F32) >
                       others.cases[best]
                   ? i
                   : best;
    }
    const fault first = c->rivals[best];
    const stage step = stage_of_fault(&c->view, first);
    // In one small case, many rules agree on where an element lies.
    const size_t cases = others.cases[best];
    if (step == STAGE_ADDRESSING && first.kind != TAKES_OTHER_CHANNEL &&
        (whole == 0 || (cases < AMPLE_SUPPORT / 2 && cases < 2 * others.consulted))) {
        return false;
    }
    // Many faults give one constant, and a clamp is one only if it lets something through.
    const bool bounds = step == STAGE_CLAMP || first.kind == LARGEST_STARTS_AT_0;
    const bool varied = c->distinct >= 2 || bounds || step == STAGE_ADDRESSING;
    if (bounds && !c->moved) {
        return false;
    }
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
    p->found.as_if = arena_print(p->memory, "%s", words);
    return conclude(p, step, "%s it answers as if %s.", opening, words);
}

bool probe_hypotheses(prober *p)
{
    contest c = hold_contest(p);
    return c.count != 0 && c.foretold >= CONFIRMATIONS / 3 && tell(&c);
}
