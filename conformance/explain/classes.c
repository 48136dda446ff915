// Takes the smallest failure that no class covers, makes a class of it, and goes on with the rest.
#include <math.h>

#include "study.h"

#define MOST_CLASSES 8
#define MOST_ROUNDS 4
#define LARGE_WORK 8000 // see call_work
#define MOST_QUESTIONS 8000
#define TRACES_OF_A_STUDY 200000

// Covered failures leave a class's faces where they are, though they may widen its box elsewhere.
static void assign_covered(study *s)
{
    for (record *r = s->records; r != NULL; r = r->next) {
        if (r->kind == SYMPTOM_NONE || (r->owner != NULL && !r->mixed)) {
            continue;
        }
        r->owner = s->classes;
        while (r->owner != NULL && !class_covers(s, r->owner, r)) {
            r->owner = r->owner->next;
        }
        r->mixed = r->owner == NULL;
        if (r->mixed) {
            r->owner = classes_share(s, r);
        } else {
            class_widen(s, r->owner, r);
        }
        r->mixed = r->mixed && r->owner != NULL;
    }
}

static bool goes_first(const record *a, const record *b)
{
    if (a->kind != b->kind || a->shown->is_experiment != b->shown->is_experiment) {
        return a->kind != b->kind ? a->kind < b->kind : b->shown->is_experiment;
    }
    // One that has scales can be varied in more ways than one with params alone.
    const qx_call *calls[2] = {&a->shown->vector.call, &b->shown->vector.call};
    const bool scaled[2] = {calls[0]->inputs->quantization.count != 0,
                            calls[1]->inputs->quantization.count != 0};
    return scaled[0] != scaled[1] ? scaled[0] : call_bytes(calls[0]) < call_bytes(calls[1]);
}

static record *next_seed(study *s)
{
    assign_covered(s);
    record *seed = NULL;
    for (record *r = s->records; r != NULL; r = r->next) {
        if (r->kind != SYMPTOM_NONE && r->owner == NULL && (seed == NULL || goes_first(r, seed))) {
            seed = r;
        }
    }
    return seed;
}

static bool needs_a_large_call(const failure_class *c)
{
    return c->shrunk->of_call != NULL && call_work(&c->shrunk->shown->vector.call) > LARGE_WORK;
}

// A call that has to be this large fails just past a limit, which is a power of two. Its last
// elements and its residues then look like a cause, and too few others can be asked to tell.
static void doubt_blocks(const study *s, failure_class *c)
{
    const bool large = needs_a_large_call(c);
    for (size_t f = 0; large && f < s->call_count + s->element_count; f++) {
        c->unconfirmed[f][0] |= s->factors[f].modulus != 0 || s->factors[f].of_tail;
    }
}

static void add_class(study *s, record *seed)
{
    s->on_rules = case_rests_on_project_rule(&seed->shown->vector);
    s->lab->hurried = seed->kind == SYMPTOM_HANG;
    record *shrunk = minimize(s, seed);
    failure_class *c = arena_take(&s->memory, 1, sizeof *c);
    c->symptoms = QX_BIT(seed->kind);
    c->shrunk = shrunk;
    for (size_t f = 0; f < QX_COUNT_OF(c->least); f++) {
        c->least[f] = INFINITY;
        c->most[f] = -INFINITY;
    }
    shrunk->owner = c;
    class_widen(s, c, shrunk);
    doubt_blocks(s, c);
    explore(s, c, seed);
    challenge(s, c);
    failure_class **end = &s->classes;
    while (*end != NULL) {
        end = &(*end)->next;
    }
    *end = c;
    if (seed->kind != SYMPTOM_ODD_CALL) {
        c->step = locate_step(s->lab, shrunk->shown, s->kept_memory);
        study_take_new_evidence(s);
    }
}

static size_t cases_owned(const study *s, const failure_class *c)
{
    size_t count = 0;
    for (const record *r = s->records; r != NULL; r = r->next) {
        count += r->owner == c && !r->shown->is_experiment;
    }
    return count;
}

// With no questions left to study it, a failure goes to the class that it loosens least. If it
// would undo a condition that many cases have, it gets a class without one.
static bool force_into_class(study *s, record *failure)
{
    failure_class *best = NULL;
    size_t fewest = SIZE_MAX;
    for (failure_class *c = s->classes; c != NULL; c = c->next) {
        size_t broken = 0;
        for (size_t i = 0; i < c->holds.count; i++) {
            const condition one = {1, {c->holds.each[i]}};
            broken += !record_meets(s, &one, failure, NO_LITERAL);
        }
        const bool undoes = broken != 0 && 2 * broken >= c->holds.count && cases_owned(s, c) >= 10;
        if (class_has_symptom(c, failure->kind) && !undoes && broken < fewest) {
            best = c;
            fewest = broken;
        }
    }
    if (best != NULL) {
        failure->owner = best;
        class_widen(s, best, failure);
        class_settle(s, best);
    }
    return best != NULL;
}

// A busy machine may miss the short timeout of an experiment, so such a hang starts a class only if
// it outlasts the whole one.
static bool was_only_slow(study *s, record *seed)
{
    if (seed->kind != SYMPTOM_HANG || !seed->shown->is_experiment) {
        return false;
    }
    arena scratch = {0};
    s->lab->hurried = false;
    record *again = study_ask(s, &seed->shown->vector.call, &scratch);
    arena_clear(&scratch);
    seed->kind = again != NULL && again->kind != SYMPTOM_HANG ? SYMPTOM_NONE : seed->kind;
    return seed->kind == SYMPTOM_NONE;
}

static void classify(study *s, bool may_ask)
{
    for (record *seed = next_seed(s); seed != NULL; seed = next_seed(s)) {
        if (may_ask && fails_when_refilled(s, seed)) {
            continue;
        }
        size_t count = 0;
        failure_class *c = s->classes;
        for (; c != NULL && !class_absorb(s, c, seed, false); c = c->next) {
            count++;
        }
        const bool has_room = may_ask && count < MOST_CLASSES && can_experiment(s->lab);
        if (c != NULL && !may_ask) {
            class_settle(s, c);
        } else if (c == NULL && !was_only_slow(s, seed) &&
                   (has_room || !force_into_class(s, seed))) {
            add_class(s, seed);
        }
    }
}

static size_t cases_meeting(const study *s, const condition *c)
{
    size_t count = 0;
    for (const record *r = s->records; r != NULL; r = r->next) {
        count +=
            !r->shown->is_experiment && r->of_call != NULL && record_meets(s, c, r, NO_LITERAL);
    }
    return count;
}

static void take_over(study *s, failure_class *kept, const failure_class *other)
{
    for (record *r = s->records; r != NULL; r = r->next) {
        r->owner = r->owner == other ? kept : r->owner;
    }
    for (size_t f = 0; f < s->call_count + s->element_count; f++) {
        const bool unknown = isnan(kept->least[f]) || isnan(other->least[f]);
        kept->least[f] = unknown ? NAN : fminf(kept->least[f], other->least[f]);
        kept->most[f] = unknown ? NAN : fmaxf(kept->most[f], other->most[f]);
    }
    kept->symptoms |= other->symptoms;
    if (kept->step.step == STAGE_UNKNOWN && other->step.step != STAGE_UNKNOWN) {
        kept->step = other->step;
        kept->shrunk = other->shrunk;
    }
    memset(kept->unconfirmed, 0, sizeof kept->unconfirmed);
    memset(kept->rounded, 0, sizeof kept->rounded);
    doubt_blocks(s, kept);
    memset(kept->sorties, 0, sizeof kept->sorties);
    kept->challenged = false;
}

// The literals of either class, each as loose as both need it.
static condition in_common(const study *s, const failure_class *a, const failure_class *b)
{
    condition common = {0};
    for (size_t i = 0; i < a->holds.count + b->holds.count && common.count < MAX_LITERALS; i++) {
        const bool of_a = i < a->holds.count;
        literal one = of_a ? a->holds.each[i] : b->holds.each[i - a->holds.count];
        const failure_class *other = of_a ? b : a;
        const float least = other->least[one.factor];
        const float most = other->most[one.factor];
        const factor_kind kind = s->factors[one.factor].kind;
        if (!isnan(least) && (kind == FACTOR_COUNT || kind == FACTOR_BITS)) {
            one = (literal){one.factor, fminf(one.least, least), fmaxf(one.most, most)};
        }
        if (literal_holds(&one, least) && literal_holds(&one, most)) {
            common.each[common.count++] = one;
        }
    }
    return common;
}

// Two classes are one fault if one hypothesis gives both, or if what they have in common takes in
// few cases besides theirs. Where they show differently, or in different steps, it has to be hardly
// any.
static bool are_one_fault(const study *s, const failure_class *a, const failure_class *b)
{
    const uint32_t values = QX_BIT(SYMPTOM_WRONG_VALUES) | QX_BIT(SYMPTOM_OFF_BY_ONE);
    const bool alike = (a->symptoms & b->symptoms) != 0;
    if (((a->symptoms | b->symptoms) & QX_BIT(SYMPTOM_ODD_CALL)) != 0) {
        return false;
    }
    if (a->step.as_if != NULL && b->step.as_if != NULL &&
        strcmp(a->step.as_if, b->step.as_if) == 0) {
        return true;
    }
    if (needs_a_large_call(a) != needs_a_large_call(b)) {
        return false;
    }
    // A few failures that have no condition don't undo the condition of many.
    const failure_class *loose = a->holds.count == 0 ? a : b;
    const failure_class *other = loose == a ? b : a;
    if (loose->holds.count == 0 && other->holds.count != 0 &&
        cases_owned(s, loose) < cases_owned(s, other)) {
        return false;
    }
    const condition common = in_common(s, a, b);
    // The smaller class's condition may be loose, so only its failures count.
    const failure_class *larger = cases_owned(s, a) >= cases_owned(s, b) ? a : b;
    const size_t theirs = cases_meeting(s, &larger->holds) + cases_owned(s, larger == a ? b : a);
    const size_t in_both = cases_meeting(s, &common);
    const double share = (double)(theirs + 2) / (double)(in_both + 2);
    const bool shares_a_path = 2 * in_both < cases_meeting(s, &(condition){0});
    const bool both_bounded = a->holds.count != 0 && b->holds.count != 0;
    const bool both_located = a->step.step != STAGE_UNKNOWN && b->step.step != STAGE_UNKNOWN;
    const bool one_step = both_located && a->step.step == b->step.step;
    if (both_located && !one_step) {
        return share >= 0.9 && common.count != 0 && a->holds.count == b->holds.count &&
               common.count >= 2 * a->holds.count;
    }
    if (!alike && !(one_step && ((a->symptoms | b->symptoms) & ~values) == 0)) {
        return share >= 0.6 && both_bounded && shares_a_path;
    }
    return share >= 0.4 &&
           (one_step || shares_a_path || !both_bounded || (share >= 0.8 && common.count != 0));
}

static void merge_classes(study *s)
{
    for (failure_class *a = s->classes; a != NULL; a = a->next) {
        for (failure_class **place = &a->next; *place != NULL;) {
            if (are_one_fault(s, a, *place)) {
                take_over(s, a, *place);
                *place = (*place)->next;
                class_induce(s, a);
                place = &a->next;
            } else {
                place = &(*place)->next;
            }
        }
    }
}

// A claim about elements was made from samples, and has to hold in every wrong one.
static bool check_all_elements(study *s, failure_class *c)
{
    bool of_elements = false;
    bool of_values = false;
    for (size_t i = 0; i < c->holds.count; i++) {
        const size_t f = c->holds.each[i].factor;
        of_elements = of_elements || f >= s->call_count;
        of_values = of_values || (f >= s->call_count && s->factors[f].of_data);
    }
    size_t members = 1;
    for (const record *r = s->records; r != NULL; r = r->next) {
        members += r->owner == c && !r->deepened;
    }
    bool holds = true;
    for (record *r = s->records; of_elements && r != NULL; r = r->next) {
        if (r->owner == c && !r->mixed) {
            record_deepen(s, r, of_values ? TRACES_OF_A_STUDY / members + 1 : 0);
            // With other classes about, its further wrong elements may be theirs.
            r->mixed = !class_covers(s, c, r) && r->least != NULL && s->classes->next != NULL &&
                       classes_share_all(s, r);
            holds = holds && (r->mixed || class_covers(s, c, r));
            if (!r->mixed) {
                class_widen(s, c, r);
            }
        }
    }
    return holds;
}

// A class may have taken another's wrong elements for its own, and would look loose enough to
// merge.
static void part_elements(study *s)
{
    for (failure_class *c = s->classes; c != NULL && s->classes->next != NULL; c = c->next) {
        for (size_t f = s->call_count; f < s->call_count + s->element_count; f++) {
            c->least[f] = INFINITY;
            c->most[f] = -INFINITY;
        }
        bool changed = false;
        for (record *r = s->records; r != NULL; r = r->next) {
            if (r->owner != c || r->mixed) {
                continue;
            }
            r->mixed = r != c->shrunk && r != c->home && r->kind == SYMPTOM_WRONG_VALUES &&
                       other_class_meets(s, r, c);
            changed = changed || r->mixed;
            if (!r->mixed) {
                class_widen(s, c, r);
            }
        }
        if (changed) {
            class_induce(s, c);
            c->challenged = false;
        }
    }
}

static void investigate(study *s)
{
    bool settled = false;
    for (size_t round = 0; round < MOST_ROUNDS && !settled; round++) {
        classify(s, true);
        if (round == 0) {
            part_elements(s);
        }
        merge_classes(s);
        settled = true;
        for (failure_class *c = s->classes; c != NULL; c = c->next) {
            if (!c->challenged) {
                s->on_rules = case_rests_on_project_rule(&c->shrunk->shown->vector);
                s->lab->hurried = (c->symptoms & QX_BIT(SYMPTOM_HANG)) != 0;
                challenge(s, c);
                settled = false;
            }
        }
    }
}

static void conclude(study *s)
{
    classify(s, false);
    for (failure_class *c = s->classes; c != NULL; c = c->next) {
        do {
            class_settle(s, c);
        } while (!check_all_elements(s, c));
    }
}

static void tell_class(const study *s, const failure_class *c, explained_class *told, arena *memory)
{
    told->symptoms = c->symptoms;
    told->has_siblings = s->classes->next != NULL;
    told->step = c->step;
    told->literals = arena_copy(memory, &c->holds, 1, sizeof c->holds);
    say_condition(s, &c->holds, &told->condition, memory);
    for (const record *r = s->records; r != NULL; r = r->next) {
        const bool passed = r->shown->judged.outcome == VERDICT_PASS;
        told->experiments += r->shown->is_experiment;
        told->meeting += r->owner == c || (passed && record_meets(s, &c->holds, r, NO_LITERAL));
        told->meeting_failed += r->owner == c;
        if (r->owner == c || passed) {
            exhibit *copy = arena_copy(memory, r->shown, 1, sizeof *copy);
            copy->next = told->members;
            told->members = copy;
        }
    }
}

explained_class *find_classes(experimenter *lab, qx_op op, const scope *about, uint32_t named,
                              arena *memory)
{
    const size_t allowed = lab->limit > lab->spent ? lab->limit - lab->spent : 0;
    const size_t left = allowed < MOST_QUESTIONS ? allowed : MOST_QUESTIONS;
    study s = {.lab = lab,
               .about = *about,
               .op = op,
               .named = named,
               .share = left < 4000 ? left / 2 : 2000,
               .kept_memory = memory};
    study_open(&s);
    const size_t limit = experiments_limit(lab, left - left / 16);
    investigate(&s);
    lab->limit = limit;
    explained_class *first = NULL;
    explained_class **end = &first;
    for (const failure_class *c = s.classes; c != NULL; c = c->next) {
        *end = arena_take(memory, 1, sizeof **end);
        s.on_rules = case_rests_on_project_rule(&c->shrunk->shown->vector);
        lab->hurried = (c->symptoms & QX_BIT(SYMPTOM_HANG)) != 0;
        find_twin(&s, c, *end, memory);
        end = &(*end)->next;
    }
    lab->hurried = false;
    lab->limit = lab->spent;
    conclude(&s);
    lab->limit = limit;
    end = &first;
    for (const failure_class *c = s.classes; c != NULL; c = c->next, end = &(*end)->next) {
        *end = *end != NULL ? *end : arena_take(memory, 1, sizeof **end);
        (*end)->shrunk = c->shrunk->shown;
        tell_class(&s, c, *end, memory);
    }
    arena_clear(&s.memory);
    return first;
}
