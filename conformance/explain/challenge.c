// Tries to refute a class's condition.
#include <math.h>

#include "steering.h"

#define MOST_CHALLENGES 120
#define MOST_PAIRS 40
#define MOST_RETREATS 12
#define MOST_DOUBLINGS 11
#define SORTIES 96 // beyond each literal, from all over the class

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
        c->refusals += !class_absorb(
            s, c, asked, (c->symptoms & QX_BIT(asked->kind)) != 0 && class_leaves_no_case(s, c));
    }
    return asked;
}

// Any of the class's failures, and the suite's as often as the experiments'.
static const record *draw_member(study *s, const failure_class *c)
{
    const bool of_suite = gen_one_in(&s->random, 2);
    const record *chosen = c->shrunk;
    size_t seen = 0;
    for (const record *r = s->records; r != NULL; r = r->next) {
        if (r->owner == c && !r->mixed && r->of_call != NULL && r->kind != SYMPTOM_ODD_CALL &&
            r->shown->is_experiment != of_suite &&
            call_work(&r->shown->vector.call) <= 4 * SMALL_WORK && gen_one_in(&s->random, ++seen)) {
            chosen = r;
        }
    }
    return chosen;
}

// A failure, and the same call with one knob turned so that only this literal no longer holds. The
// home may be too plain for that, so later rounds start from other failures.
static void ask_pair(study *s, failure_class *c, size_t index, size_t round)
{
    const condition holds = c->holds;
    const literal *one = &holds.each[index];
    arena scratch = {0};
    const bool at_home = c->home != NULL && (round < 8 || round / 4 % 2 != 0);
    const record *from = at_home ? c->home : draw_member(s, c);
    draft d = draft_of(&from->shown->vector.call, &scratch);
    if (from->of_call == NULL || !draft_settle(&d)) {
        arena_clear(&scratch);
        return;
    }
    const filling usual = c->home != NULL ? c->home_filling : FILL_RESAMPLED;
    const bool counts = can_steer(s, one) && s->factors[one->factor].kind == FACTOR_COUNT;
    const float now = counts ? from->of_call[one->factor] : 0;
    turn moved = {0};
    const bool moves = counts && !is_rounded(c, one) && now != one->least && now != one->most &&
                       steer(s, &holds, index, &d, AT_THRESHOLD, 0, &moved);
    d = moves ? moved.to : d;
    static const goal aims[] = {JUST_OUTSIDE, ANYWHERE_OUTSIDE, JUST_OUTSIDE, NEXT_OUTSIDE};
    draft variant = d;
    filling how = usual;
    bool varies = true;
    if (can_steer(s, one)) {
        // A threshold that keeps giving way is bisected from afar, and not pushed along by ones.
        const size_t retreats = c->retreats[one->factor][one->least == -INFINITY];
        const size_t leap = counts && retreats > round + 1 ? retreats - round - 1 : 0;
        varies =
            steer(s, &holds, index, &d, leap != 0 ? JUST_OUTSIDE : aims[round % (counts ? 4 : 2)],
                  exp2((double)leap), &moved);
        variant = varies ? moved.to : d;
    } else {
        wander(s, &holds, &variant, 1 + round % 2, NO_LITERAL);
        how = round % 2 == 0 ? (filling)(round / 2 % FILL_FRESH_COUNT) : how;
    }
    const record *control = !varies ? NULL
                            : (at_home ? c->home_is_reliable : is_costly(from->kind)) && !moves
                                ? from
                                : ask_about(s, c, &d, usual, at_home);
    record *asked = varies ? ask_about(s, c, &variant, how, at_home && can_steer(s, one)) : NULL;
    if (asked != NULL && control != NULL && control->owner == c) {
        asked->control = control;
    }
    arena_clear(&scratch);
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
    // A bound on values may give way only in a long sum, or in one element of a thousand.
    const bool grows = !steers && round % 3 == 1;
    const bool of_values = grows && s->factors[holds.each[index].factor].of_data;
    turn moved = {.to = d};
    if (draft_settle(&d)) {
        if (!steers && round % 6 == 3) {
            grow_equals(s, &d);
        } else if (grows) {
            grow_a_size(s, &holds, &d, round / 3, of_values ? MOST_DOUBLINGS : 1);
        } else {
            wander(s, &holds, &d, as_it_is ? 0 : 1 + round % 5, NO_LITERAL);
        }
        const goal aim = round % 8 == 4   ? ALONE_OUTSIDE
                         : round % 3 == 0 ? ANYWHERE_OUTSIDE
                                          : JUST_OUTSIDE;
        if (!steers || steer(s, &holds, index, &d, aim, 1, &moved)) {
            if (steers && round % 8 == 3 && moved.turned.kind == KNOB_SIZE) {
                move_together(s, &holds, index, &moved);
            } else if (round % 3 == 2 && !as_it_is) {
                scramble(s, &holds, steers ? &moved.to : &d, index);
            } else if (steers && round % 8 < 3) {
                make_up_for(s, &holds, index, &moved);
            } else if (steers && !as_it_is) {
                wander(s, &holds, &moved.to, 3, index);
            }
            const filling any = (filling)gen_below(&s->random, FILL_FRESH_COUNT);
            ask_about(s, c, steers ? &moved.to : &d,
                      as_it_is    ? FILL_KEPT
                      : of_values ? (gen_one_in(&s->random, 3) ? FILL_EXTREME : FILL_RANDOM)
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
    for (size_t round = 0; round < MOST_PAIRS && can_experiment(s->lab); round++) {
        const double support = literal_support(s, c, index);
        if (support >= 1 || (round == 20 && support < 0.2)) {
            break;
        }
        ask_pair(s, c, index, round);
        if (!still_stands(c, index, &one)) {
            uint8_t *retreats = &c->retreats[one.factor][one.least == -INFINITY];
            if (*retreats < MOST_RETREATS && is_refuted(c, &one)) {
                ++*retreats;
            }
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
    bool hinted = false;
    for (size_t i = 0; !stands && i < MOST_CHALLENGES && can_experiment(s->lab); i++) {
        class_induce(s, c);
        stands = withstands(s, c);
        if (stands && !hinted) {
            hinted = true;
            stands = !class_take_hints(s, c);
        }
    }
    if (!stands) {
        class_settle(s, c);
    }
    c->challenged = true;
    s->lab->limit = limit;
}
