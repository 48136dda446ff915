// Makes a failure as simple as it will get, and then turns each of its knobs.
#include <math.h>

#include "cuts.h"
#include "study.h"

#define HOME_TRIES 4

bool record_can_be_varied(const record *r)
{
    arena memory = {0};
    bool valid = r->of_call != NULL;
    if (valid) {
        draft d = draft_of(&r->shown->vector.call, &memory);
        valid = draft_settle(&d);
    }
    arena_clear(&memory);
    return valid;
}

static record *ask_draft(study *s, const draft *d, filling how)
{
    const qx_call call = draft_filled(d, how, &s->random);
    return study_ask(s, &call, d->memory);
}

bool fails_when_refilled(study *s, record *seed)
{
    if (seed->kind != SYMPTOM_ODD_CALL || seed->of_call == NULL || seed->refilled) {
        return false;
    }
    seed->refilled = true;
    s->on_rules = case_rests_on_project_rule(&seed->shown->vector);
    arena scratch = {0};
    draft d = draft_of(&seed->shown->vector.call, &scratch);
    for (size_t i = 0; i < d.call.input_count; i++) {
        qx_shape *shape = &d.in[i].shape;
        for (size_t axis = 0; d.in[i].type != QX_ABSENT && axis < shape->rank; axis++) {
            shape->dims[axis] += shape->dims[axis] == 0;
        }
    }
    const record *asked = draft_settle(&d) ? ask_draft(s, &d, FILL_RANDOM) : NULL;
    arena_clear(&scratch);
    return asked != NULL && asked->kind != SYMPTOM_NONE;
}

typedef struct descent {
    study *s;
    record *smallest;
} descent;

static bool take_if_alike(descent *down, record *asked)
{
    if (asked == NULL || asked->kind != down->smallest->kind || is_covered(down->s, asked, NULL)) {
        return false;
    }
    down->smallest = asked;
    return true;
}

static const exhibit *try_slice(void *user, const qx_call *part, arena *scratch)
{
    descent *down = user;
    return take_if_alike(down, study_ask(down->s, part, scratch)) ? down->smallest->shown : NULL;
}

// Sets a knob to `value`, or takes `-value` off it.
static bool try_setting(descent *down, size_t index, bool relative, int64_t value)
{
    static const filling fillings[] = {FILL_KEPT, FILL_RESAMPLED, FILL_RANDOM};
    record *before = down->smallest;
    const qx_call *call = &before->shown->vector.call;
    arena scratch = {0};
    const draft from = draft_of(call, &scratch);
    knob_list knobs;
    list_knobs(&from, &knobs);
    const knob *turned = &knobs.each[index];
    draft to;
    // A plain stride or dilation gives more outputs, which the next round cuts off again.
    const double growth = relative ? 4 : 64;
    const bool valid = index < knobs.count &&
                       draft_turn(&from, turned, relative ? turned->value + value : value, &to) &&
                       call_work(&to.call) <= call_work(call) + growth;
    const bool of_values = before->wrong_count != 0;
    for (size_t i = 0; valid && i < (of_values ? QX_COUNT_OF(fillings) : 1); i++) {
        record *asked = ask_draft(down->s, &to, fillings[i]);
        if (asked == NULL || take_if_alike(down, asked)) {
            break;
        }
        asked->control = is_costly(before->kind) ? before : NULL;
    }
    arena_clear(&scratch);
    return down->smallest != before;
}

// Steps that are powers of two keep a size's residues for as long as can be.
static bool simplify_knob(descent *down, size_t index)
{
    arena scratch = {0};
    const draft now = draft_of(&down->smallest->shown->vector.call, &scratch);
    knob_list knobs;
    list_knobs(&now, &knobs);
    arena_clear(&scratch);
    if (index >= knobs.count) {
        return false;
    }
    const knob *turned = &knobs.each[index];
    if (!try_setting(down, index, false, turned->plain) && turned->kind == KNOB_SIZE) {
        int64_t above = turned->value - turned->plain;
        for (int64_t step = INT64_C(1) << 20; step > 0; step /= 2) {
            while (step < above && try_setting(down, index, true, -step)) {
                above -= step;
            }
        }
    }
    return true;
}

record *minimize(study *s, record *seed)
{
    descent down = {s, seed};
    const size_t limit = experiments_limit(s->lab, s->share / 3);
    for (int round = 0; round < 3 && record_can_be_varied(seed); round++) {
        const record *before = down.smallest;
        if (seed->wrong_count != 0) {
            shrink_with(down.smallest->shown, try_slice, &down);
        }
        for (size_t index = 0; can_experiment(s->lab) && simplify_knob(&down, index); index++) {
        }
        if (down.smallest == before) {
            break;
        }
    }
    s->lab->limit = limit;
    return down.smallest;
}

static bool joins(const study *s, failure_class *c, record *asked)
{
    const bool alike = asked != NULL && (c->symptoms & QX_BIT(asked->kind)) != 0;
    if (!alike || may_be_anothers(s, asked, c)) {
        return false;
    }
    asked->owner = c;
    class_widen(s, c, asked);
    return true;
}

// Returns how often the best filling made the draft fail.
static size_t try_as_home(study *s, failure_class *c, const draft *d, size_t to_beat)
{
    const size_t tries = is_costly(c->shrunk->kind) ? 1 : HOME_TRIES;
    for (filling how = 0; how < FILL_FRESH_COUNT && to_beat < HOME_TRIES; how++) {
        size_t failed = 0;
        const record *last = NULL;
        for (size_t i = 0; i < tries && i - failed < 2; i++) {
            record *asked = ask_draft(s, d, how);
            if (joins(s, c, asked)) {
                failed += HOME_TRIES / tries;
                last = asked;
            }
        }
        if (failed > to_beat) {
            to_beat = failed;
            c->home = last;
            c->home_filling = how;
            c->home_is_reliable = failed == HOME_TRIES;
        }
    }
    return to_beat;
}

// A fault that few values show needs more elements, which the knob that adds most of them gives.
static bool enlarge(draft *d, int64_t more)
{
    knob_list knobs;
    list_knobs(d, &knobs);
    for (size_t i = 0; i < knobs.count; i++) {
        draft larger;
        if (knobs.each[i].kind == KNOB_SIZE &&
            draft_turn(d, &knobs.each[i], knobs.each[i].value + more, &larger) &&
            qx_elements_of(larger.out) > qx_elements_of(d->out) &&
            larger.out->shape.dims[larger.out->shape.rank - 1] !=
                d->out->shape.dims[d->out->shape.rank - 1]) {
            *d = larger;
            return true;
        }
    }
    return false;
}

static void find_home(study *s, failure_class *c, const record *seed)
{
    arena scratch = {0};
    draft d = draft_of(&c->shrunk->shown->vector.call, &scratch);
    size_t best = try_as_home(s, c, &d, 1);
    if (best < HOME_TRIES && d.out->shape.rank != 0 && enlarge(&d, 32)) {
        best = try_as_home(s, c, &d, best);
    }
    if (c->home == NULL && seed != c->shrunk) {
        d = draft_of(&seed->shown->vector.call, &scratch);
        try_as_home(s, c, &d, best);
    }
    arena_clear(&scratch);
}

// A setting is a near miss only if it passes with several data.
static void try_neighbour(study *s, failure_class *c, const draft *d)
{
    record *passed[3];
    const size_t tries = is_costly(c->shrunk->kind) ? 1 : c->home_is_reliable ? 2 : 3;
    for (size_t i = 0; i < tries; i++) {
        passed[i] = ask_draft(s, d, c->home_filling);
        if (passed[i] == NULL || joins(s, c, passed[i])) {
            return;
        }
    }
    for (size_t i = 0; i < (c->home_is_reliable ? tries : 1); i++) {
        passed[i]->control = c->home;
    }
}

// The home's own filling may never give the values that are computed right.
static void try_other_values(study *s, failure_class *c)
{
    arena scratch = {0};
    const draft home = draft_of(&c->home->shown->vector.call, &scratch);
    for (size_t i = 0; i < (size_t)3 * FILL_FRESH_COUNT; i++) {
        record *asked = ask_draft(s, &home, (filling)(i % FILL_FRESH_COUNT));
        if (asked != NULL && !joins(s, c, asked) && c->home_is_reliable) {
            asked->control = c->home;
        }
    }
    arena_clear(&scratch);
}

void explore(study *s, failure_class *c, const record *seed)
{
    if (!record_can_be_varied(c->shrunk)) {
        return;
    }
    const size_t limit = experiments_limit(s->lab, s->share / 3);
    find_home(s, c, seed);
    if (c->home != NULL && c->home->wrong_count != 0) {
        try_other_values(s, c);
    }
    static const int64_t steps[] = {1, -1, 2, 3, 7, 15, 16, 31, 63};
    const size_t rounds = c->home == NULL ? 0 : QX_COUNT_OF(steps);
    for (size_t round = 0; round < rounds; round++) {
        arena scratch = {0};
        const draft home = draft_of(&c->home->shown->vector.call, &scratch);
        knob_list knobs;
        list_knobs(&home, &knobs);
        for (const knob *each = knobs.each; each < knobs.each + knobs.count; each++) {
            int64_t value = each->value + steps[round];
            if (each->kind == KNOB_CODE) {
                value = round == 1 ? each->plain : draw_setting(each, &s->random);
            } else if (each->kind == KNOB_CHOICE) {
                value = each->least + (int64_t)round;
            }
            draft d;
            const bool spared =
                is_costly(c->shrunk->kind) && each->kind != KNOB_CHOICE && round > 1;
            if (!spared && draft_turn(&home, each, value, &d) &&
                call_work(&d.call) <= 4 * call_work(&home.call) + 4096) {
                try_neighbour(s, c, &d);
            }
        }
        arena_clear(&scratch);
    }
    s->lab->limit = limit;
}
