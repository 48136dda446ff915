// Finds settings by trial, since a factor may hang on any of the knobs.
#include "steering.h"

#include <math.h>

#define PROPOSALS 48 // of a knob's setting, which cost no question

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

bool can_steer(const study *s, const literal *one)
{
    return one->factor < s->call_count && !s->factors[one->factor].of_data;
}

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

static double factors_changed(const study *s, const draft *from, const draft *to)
{
    float values[2][MAX_FACTORS];
    read_call_factors(&(factor_reader){.values = values[0]}, &from->call);
    read_call_factors(&(factor_reader){.values = values[1]}, &to->call);
    size_t changed = 0;
    for (size_t f = 0; f < s->call_count; f++) {
        changed += values[0][f] != values[1][f] && !(isnan(values[0][f]) && isnan(values[1][f]));
    }
    return (double)changed;
}

bool steer(study *s, const condition *c, size_t index, const draft *from, goal aim, double beyond,
           turn *best)
{
    const literal *one = &c->each[index];
    const bool counts = s->factors[one->factor].kind == FACTOR_COUNT;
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
        const double distance = aim == ALONE_OUTSIDE ? factors_changed(s, from, &tried.to)
                                : counts && aim != ANYWHERE_OUTSIDE ? fabs(value - wanted)
                                                                    : 0;
        if (distance < nearest) {
            nearest = distance;
            *best = tried;
        }
    }
    return aim == AT_THRESHOLD ? nearest == 0 : nearest < INFINITY;
}

void wander(study *s, const condition *c, draft *d, size_t turns, size_t outside)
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

void scramble(study *s, const condition *c, draft *d, size_t outside)
{
    const double most_work = fmax(call_work(&d->call), SMALL_WORK);
    const bool stays_outside = can_steer(s, &c->each[outside]);
    knob_list knobs;
    list_knobs(d, &knobs);
    for (size_t i = 0; i < 2 * knobs.count; i++) {
        const knob *turned = &knobs.each[i % knobs.count];
        if (turned->kind != KNOB_SIZE || gen_one_in(&s->random, 3)) {
            continue;
        }
        const int64_t setting = turned->least + gen_between(&s->random, 0, 4);
        draft to;
        float value = 0;
        if (draft_turn(d, turned, setting, &to) && call_work(&to.call) <= most_work &&
            draft_meets(s, c, &to, outside, &value) &&
            !(stays_outside && literal_holds(&c->each[outside], value))) {
            *d = to;
            list_knobs(d, &knobs);
        }
    }
}

void make_up_for(study *s, const condition *c, size_t index, turn *moved)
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

// Gives the turned size's new value to those that had its old one.
static void keep_equals(study *s, turn *moved)
{
    const knob first = moved->turned;
    knob_list knobs;
    list_knobs(&moved->to, &knobs);
    for (size_t i = 0; i < knobs.count; i++) {
        const knob *other = &knobs.each[i];
        draft to;
        // Most sizes of a plain call are 1 by chance.
        if (other->kind == KNOB_SIZE && other->value == first.value &&
            (first.value > 1 || gen_one_in(&s->random, 3)) &&
            draft_turn(&moved->to, other, moved->value, &to) &&
            call_work(&to.call) <= call_work(&moved->to.call) + SMALL_WORK) {
            moved->to = to;
            list_knobs(&to, &knobs);
        }
    }
}

void move_together(study *s, const condition *c, size_t index, turn *moved)
{
    if (gen_one_in(&s->random, 2)) {
        keep_equals(s, moved);
        return;
    }
    for (size_t i = 0; i < c->count; i++) {
        const condition alone = {1, {c->each[i]}};
        turn further;
        if (i != index && can_steer(s, alone.each) &&
            s->factors[alone.each->factor].kind == FACTOR_COUNT && !gen_one_in(&s->random, 3) &&
            steer(s, &alone, 0, &moved->to, JUST_OUTSIDE, 1, &further)) {
            moved->to = further.to;
        }
    }
}

void grow_equals(study *s, draft *d)
{
    knob_list knobs;
    list_knobs(d, &knobs);
    turn moved = {0};
    size_t pairs = 0;
    for (size_t a = 0; a < knobs.count; a++) {
        for (size_t b = 0; b < a; b++) {
            if (knobs.each[a].kind == KNOB_SIZE && knobs.each[b].kind == KNOB_SIZE &&
                knobs.each[a].value == knobs.each[b].value && knobs.each[a].value > 1 &&
                gen_one_in(&s->random, ++pairs)) {
                moved.turned = knobs.each[a];
            }
        }
    }
    moved.value = moved.turned.value + (4 << gen_below(&s->random, 4));
    if (pairs != 0 && draft_turn(d, &moved.turned, moved.value, &moved.to) &&
        call_work(&moved.to.call) <= call_work(&d->call) + SMALL_WORK) {
        keep_equals(s, &moved);
        *d = moved.to;
    }
}

void grow_a_size(const study *s, const condition *c, draft *d, size_t round, size_t doublings)
{
    knob_list knobs;
    list_knobs(d, &knobs);
    size_t sizes = 0;
    while (sizes < knobs.count && knobs.each[knobs.count - 1 - sizes].kind == KNOB_SIZE) {
        sizes++;
    }
    const knob *turned = sizes != 0 ? &knobs.each[knobs.count - 1 - round % sizes] : NULL;
    for (; turned != NULL && doublings != 0; doublings--) {
        draft to;
        float value = 0;
        if (draft_turn(d, turned, turned->value * (INT64_C(1) << doublings), &to) &&
            call_work(&to.call) <= 2 * call_work(&d->call) + SMALL_WORK &&
            draft_meets(s, c, &to, NO_LITERAL, &value)) {
            *d = to;
            return;
        }
    }
}
