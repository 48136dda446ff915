// Tries to refute a class's condition, and finds the twin of its shrunk case.
#include <math.h>

#include "study.h"

#define MOST_CHALLENGES 120
#define MOST_PAIRS 40
#define SORTIES 64        // beyond each literal, from all over the class
#define PROPOSALS 48      // of a knob's setting, which cost no question
#define SMALL_WORK 6000.0 // see call_work

// A change of one knob.
typedef struct turn {
    draft to;
    knob turned;
    int64_t value;
} turn;

// Whether the draft meets the literals that its description decides; reads one factor besides.
static bool draft_meets(const study *s, const condition *c, const draft *d, size_t left_out,
                        float *value)
{
    float values[MAX_FACTORS];
    read_call_factors(&(factor_reader){.values = values}, &d->call);
    bool meets = true;
    for (size_t i = 0; i < c->count; i++) {
        const size_t f = c->each[i].factor;
        if (f < s->call_count && !s->factors[f].of_data) {
            meets = meets && (i == left_out || literal_holds(&c->each[i], values[f]));
            *value = i == left_out ? values[f] : *value;
        }
    }
    return meets;
}

static bool can_steer(const study *s, const literal *one)
{
    return one->factor < s->call_count && !s->factors[one->factor].of_data;
}

typedef enum goal {
    AT_THRESHOLD,
    JUST_OUTSIDE,
    NEXT_OUTSIDE, // whatever becomes of the other literals
    ANYWHERE_OUTSIDE,
} goal;

// For a count, the settings that would give it the value wanted were it the knob's sum or product.
static int64_t propose(study *s, const knob *turned, double now, double wanted)
{
    const size_t way = turned->kind == KNOB_SIZE && isfinite(wanted) ? gen_below(&s->random, 5) : 4;
    const double value = (double)turned->value;
    const double beyond = wanted < now ? -1 : 1;
    switch (way) {
    case 0:
    case 1:
        return (int64_t)(value + wanted - now);
    case 2:
        return now > 0 ? (int64_t)fmin(value * wanted / now, 0x1p30) : 0;
    case 3:
        return (int64_t)(value + wanted - now + beyond * (double)gen_between(&s->random, 1, 15));
    default:
        return draw_setting(turned, &s->random);
    }
}

static bool steer(study *s, const condition *c, size_t index, const draft *from, goal aim,
                  turn *best)
{
    const literal *one = &c->each[index];
    const bool counts = s->factors[one->factor].kind == FACTOR_COUNT;
    const double beyond = aim == AT_THRESHOLD ? 0 : 1;
    const double wanted = !counts             ? (double)NAN
                          : isinf(one->least) ? one->most + beyond
                                              : one->least - beyond;
    const double most_work = 2 * call_work(&from->call) + SMALL_WORK;
    // Next to a residue is the one that a block of half the size can't tell from it.
    const int64_t half_block = aim == JUST_OUTSIDE ? s->factors[one->factor].modulus / 2 : 0;
    float now = 0;
    draft_meets(s, c, from, index, &now);
    knob_list knobs;
    list_knobs(from, &knobs);
    double nearest = INFINITY;
    for (size_t i = 0; knobs.count != 0 && i < PROPOSALS + 4 * knobs.count && nearest != 0; i++) {
        turn tried = {.turned = knobs.each[gen_below(&s->random, knobs.count)]};
        tried.value =
            propose(s, &tried.turned, now, aim == ANYWHERE_OUTSIDE ? (double)NAN : wanted);
        if (half_block != 0 && tried.turned.kind == KNOB_SIZE) {
            tried.value = tried.turned.value + gen_sign(&s->random) * half_block;
        }
        float value = 0;
        if (!draft_turn(from, &tried.turned, tried.value, &tried.to) ||
            call_work(&tried.to.call) > most_work ||
            (!draft_meets(s, c, &tried.to, index, &value) && aim != NEXT_OUTSIDE) ||
            literal_holds(one, value) != (aim == AT_THRESHOLD)) {
            continue;
        }
        const double distance = counts && aim != ANYWHERE_OUTSIDE ? fabs(value - wanted) : 0;
        if (distance < nearest) {
            nearest = distance;
            *best = tried;
        }
    }
    return aim == AT_THRESHOLD ? nearest == 0 : nearest < INFINITY;
}

// Turns some knobs, and stays inside the condition. If it is to stay `outside` one literal, it
// turns only knobs of that literal's kind: a size or a type that has changed may need others to fit
// it.
static void wander(study *s, const condition *c, draft *d, size_t turns, size_t outside)
{
    const double most_work = fmax(call_work(&d->call), SMALL_WORK);
    const factor *about = outside != NO_LITERAL ? &s->factors[c->each[outside].factor] : NULL;
    const bool of_sizes =
        about != NULL && (about->kind != FACTOR_FLAG || about->modulus != 0 || about->derived);
    for (size_t i = 0; turns != 0 && i < PROPOSALS; i++) {
        knob_list knobs;
        list_knobs(d, &knobs);
        const knob *turned = &knobs.each[gen_below(&s->random, knobs.count + (knobs.count == 0))];
        draft to;
        float value = 0;
        if (knobs.count != 0 && (about == NULL || (turned->kind == KNOB_SIZE) == of_sizes) &&
            draft_turn(d, turned, draw_setting(turned, &s->random), &to) &&
            call_work(&to.call) <= most_work && draft_meets(s, c, &to, outside, &value) &&
            (outside == NO_LITERAL || !literal_holds(&c->each[outside], value))) {
            *d = to;
            turns--;
        }
    }
}

// A failure outside the condition widens it if it came `from_home`, which is too plain a call to
// meet another fault. Others may, so they stay apart unless the class can take them in.
static record *ask_about(study *s, failure_class *c, const draft *d, filling how, bool from_home)
{
    const qx_call call = draft_filled(d, how, &s->random);
    record *asked = study_ask(s, &call, d->memory);
    if (asked == NULL || asked->kind == SYMPTOM_NONE) {
        return asked;
    }
    const bool covered = class_covers(s, c, asked);
    if (may_be_anothers(s, asked, c)) {
        return asked;
    }
    if (covered || (from_home && (c->symptoms & QX_BIT(asked->kind)) != 0)) {
        asked->owner = c;
        class_widen(s, c, asked);
    } else if (c->refusals < MOST_REFUSALS) {
        c->refusals += !class_absorb(s, c, asked);
    }
    return asked;
}

// A failure, and the same call with one knob turned so that only this literal no longer holds.
static void ask_pair(study *s, failure_class *c, size_t index, size_t round)
{
    const condition holds = c->holds;
    const literal *one = &holds.each[index];
    arena scratch = {0};
    draft d = draft_of(&c->home->shown->vector.call, &scratch);
    const bool counts = can_steer(s, one) && s->factors[one->factor].kind == FACTOR_COUNT;
    const float now = counts ? c->home->of_call[one->factor] : 0;
    turn moved = {0};
    const bool moves = counts && now != one->least && now != one->most &&
                       steer(s, &holds, index, &d, AT_THRESHOLD, &moved);
    d = moves ? moved.to : d;
    static const goal aims[] = {JUST_OUTSIDE, ANYWHERE_OUTSIDE, JUST_OUTSIDE, NEXT_OUTSIDE};
    draft variant = d;
    filling how = c->home_filling;
    bool varies = true;
    if (can_steer(s, one)) {
        varies = steer(s, &holds, index, &d, aims[round % (counts ? 4 : 2)], &moved);
        variant = varies ? moved.to : d;
    } else {
        wander(s, &holds, &variant, 1 + round % 2, NO_LITERAL);
        how = round % 2 == 0 ? (filling)(round / 2 % FILL_FRESH_COUNT) : how;
    }
    const record *control = !varies ? NULL
                            : c->home_is_reliable && !moves
                                ? c->home
                                : ask_about(s, c, &d, c->home_filling, true);
    record *asked = varies ? ask_about(s, c, &variant, how, can_steer(s, one)) : NULL;
    if (asked != NULL && control != NULL && control->owner == c) {
        asked->control = control;
    }
    arena_clear(&scratch);
}

// Any of the class's failures, and the suite's as often as the experiments'.
static const record *draw_member(study *s, const failure_class *c)
{
    const bool of_suite = gen_one_in(&s->random, 2);
    const record *chosen = c->shrunk;
    size_t seen = 0;
    for (const record *r = s->records; r != NULL; r = r->next) {
        if (r->owner == c && !r->mixed && r->of_call != NULL &&
            r->shown->is_experiment != of_suite &&
            call_work(&r->shown->vector.call) <= 4 * SMALL_WORK && gen_one_in(&s->random, ++seen)) {
            chosen = r;
        }
    }
    return chosen;
}

// A threshold on one size may really be on its product with the next, which so has to be kept.
static void make_up_for(study *s, const condition *c, size_t index, turn *moved)
{
    knob_list knobs;
    list_knobs(&moved->to, &knobs);
    for (size_t i = 0; moved->turned.kind == KNOB_SIZE && moved->value > 0 && i < knobs.count;
         i++) {
        const knob *same = &knobs.each[i];
        if (same->set != moved->turned.set || same->which != moved->turned.which) {
            continue;
        }
        const size_t next = gen_one_in(&s->random, 2) ? i + 1 : i - 1;
        const knob *other = &knobs.each[next < knobs.count ? next : i];
        draft to;
        float value = 0;
        if (other->kind == KNOB_SIZE &&
            draft_turn(&moved->to, other, other->value * moved->turned.value / moved->value, &to) &&
            call_work(&to.call) <= 2 * call_work(&moved->to.call) + SMALL_WORK &&
            draft_meets(s, c, &to, index, &value) && !literal_holds(&c->each[index], value)) {
            moved->to = to;
        }
        return;
    }
}

// Takes the literal away from a failure of any size. What still fails refutes it, or is another
// fault that this one hid.
static void make_sortie(study *s, failure_class *c, size_t index, size_t round)
{
    const condition holds = c->holds;
    const record *member = draw_member(s, c);
    arena scratch = {0};
    draft d = draft_of(&member->shown->vector.call, &scratch);
    const bool steers = can_steer(s, &holds.each[index]);
    const bool as_it_is = steers && round % 4 == 0;
    turn moved = {.to = d};
    if (draft_settle(&d)) {
        wander(s, &holds, &d, as_it_is ? 0 : 1 + round % 5, NO_LITERAL);
        if (!steers ||
            steer(s, &holds, index, &d, round % 3 == 0 ? ANYWHERE_OUTSIDE : JUST_OUTSIDE, &moved)) {
            if (steers && round % 8 < 3) {
                make_up_for(s, &holds, index, &moved);
            } else if (steers && !as_it_is) {
                wander(s, &holds, &moved.to, 3, index);
            }
            const filling any = (filling)gen_below(&s->random, FILL_FRESH_COUNT);
            ask_about(s, c, steers ? &moved.to : &d,
                      as_it_is                            ? FILL_KEPT
                      : round % 2 == 0 && c->home != NULL ? c->home_filling
                                                          : any,
                      false);
        }
    }
    arena_clear(&scratch);
}

static bool still_stands(const failure_class *c, size_t index, const literal *one)
{
    return index < c->holds.count && c->holds.each[index].factor == one->factor &&
           c->holds.each[index].least == one->least && c->holds.each[index].most == one->most &&
           !is_refuted(c, one);
}

// False if the condition has changed.
static bool confirm_literal(study *s, failure_class *c, size_t index)
{
    const literal one = c->holds.each[index];
    for (size_t round = 0; c->home != NULL && round < MOST_PAIRS && can_experiment(s->lab);
         round++) {
        const double support = literal_support(s, c, index);
        if (support >= 1 || (round == 14 && support < 0.2)) {
            break;
        }
        ask_pair(s, c, index, round);
        if (!still_stands(c, index, &one)) {
            return false;
        }
    }
    return true;
}

static bool survives_sorties(study *s, failure_class *c, size_t index)
{
    const literal one = c->holds.each[index];
    uint8_t *made = &c->sorties[one.factor][one.least == -INFINITY];
    const size_t wanted = s->share >= 2000 ? SORTIES : s->share >= 1000 ? SORTIES / 2 : SORTIES / 5;
    for (; *made < wanted && can_experiment(s->lab); ++*made) {
        make_sortie(s, c, index, *made);
        if (!still_stands(c, index, &one)) {
            *made = 0;
            return false;
        }
    }
    return true;
}

// False if the condition has changed, or has to.
static bool withstands(study *s, failure_class *c)
{
    size_t weakest = 0;
    double least = 1;
    for (size_t i = 0; i < c->holds.count; i++) {
        if (!confirm_literal(s, c, i) ||
            (!can_steer(s, &c->holds.each[i]) && !survives_sorties(s, c, i))) {
            return false;
        }
        const double support = literal_support(s, c, i);
        weakest = support < least ? i : weakest;
        least = fmin(least, support);
    }
    if (least < 1) {
        // The new answers may favour other faces, which deserve their turn first.
        const literal doubted = c->holds.each[weakest];
        class_induce(s, c);
        if (still_stands(c, weakest, &doubted)) {
            class_doubt(c, &doubted);
        }
        return false;
    }
    for (size_t i = 0; i < c->holds.count; i++) {
        if (!survives_sorties(s, c, i)) {
            return false;
        }
    }
    return true;
}

void challenge(study *s, failure_class *c)
{
    const size_t limit = experiments_limit(s->lab, s->share);
    c->refusals = 0;
    bool stands = false;
    for (size_t i = 0; !stands && i < MOST_CHALLENGES && can_experiment(s->lab); i++) {
        class_induce(s, c);
        stands = withstands(s, c);
    }
    if (!stands) {
        class_settle(s, c);
    }
    c->challenged = true;
    s->lab->limit = limit;
}

static const char *spell_setting(const knob *turned, int64_t value, arena *memory)
{
    return turned->words != NULL ? qx_name_of(turned->words, (int32_t)value)
                                 : arena_print(memory, "%lld", (long long)value);
}

static bool try_twin(study *s, const turn *change, explained_class *told, arena *memory)
{
    const qx_call call = draft_filled(&change->to, FILL_KEPT, &s->random);
    const record *asked = study_ask(s, &call, change->to.memory);
    if (asked == NULL || asked->shown->judged.outcome != VERDICT_PASS) {
        return false;
    }
    told->twin = asked->shown;
    told->twin_change = arena_print(memory, "%s (%s, not %s)", change->turned.name,
                                    spell_setting(&change->turned, change->value, memory),
                                    spell_setting(&change->turned, change->turned.value, memory));
    return true;
}

// Across a literal if a knob leads there; otherwise a step towards a plainer call.
void find_twin(study *s, const failure_class *c, explained_class *told, arena *memory)
{
    if (!record_can_be_varied(c->shrunk)) {
        return;
    }
    arena scratch = {0};
    const draft d = draft_of(&c->shrunk->shown->vector.call, &scratch);
    turn change = {0};
    bool found = false;
    for (size_t i = 0; !found && i < c->holds.count; i++) {
        found = can_steer(s, &c->holds.each[i]) &&
                steer(s, &c->holds, i, &d, JUST_OUTSIDE, &change) &&
                try_twin(s, &change, told, memory);
    }
    knob_list knobs;
    list_knobs(&d, &knobs);
    for (size_t i = knobs.count; !found && i-- > 0;) {
        change.turned = knobs.each[i];
        change.value =
            change.turned.kind == KNOB_SIZE ? change.turned.value - 1 : change.turned.plain;
        found = draft_turn(&d, &change.turned, change.value, &change.to) &&
                try_twin(s, &change, told, memory);
    }
    if (!found && c->shrunk->wrong_count != 0 && qx_type_in(d.in->type, QX_INTEGER_TYPES)) {
        const qx_call halved = draft_filled(&d, FILL_HALVED, &s->random);
        const record *asked = study_ask(s, &halved, &scratch);
        found = asked != NULL && asked->shown->judged.outcome == VERDICT_PASS;
        told->twin = found ? asked->shown : NULL;
        told->twin_change = found ? "the input's values (halved)" : NULL;
    }
    for (size_t i = 0; !found && c->shrunk->wrong_count != 0 && i < knobs.count; i++) {
        change.turned = knobs.each[i];
        change.value =
            change.turned.value + (change.turned.value == 0 && change.turned.most > 1 ? 2 : 1);
        found = draft_turn(&d, &change.turned, change.value, &change.to) &&
                try_twin(s, &change, told, memory);
    }
    arena_clear(&scratch);
}
