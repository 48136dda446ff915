// Searches for the smallest arithmetics that reproduce a port's answers.
//
// Every profile and mistake is tried alone. Combinations are sought on a sample of cheap cases: a
// beam adds whichever part brings the outputs nearest to the port's, and pairs that give it no
// slope are tried outright, each until its first wrong case. What fits the sample is held against
// the whole docket, and a case that contradicts it joins the sample. The work is counted in
// products, not in time, so that every machine finds the same.
#include "match_search.h"

#include <math.h>
#include <stdlib.h>

#define SAMPLED_FAILURES 24
#define SAMPLED_PASSES 6
#define SAMPLE_COST 300000
#define MAX_SAMPLE 48
#define BEAM_WIDTH 4
#define MAX_SIZE 4
#define WORK 6e8
#define WORK_TO_COMPLETE 3e9

// A part must remove this share of the distance that is left, which chance seldom does.
#define LEAST_GAIN 0.01

typedef struct search {
    const docket *all;
    ref_combination *singles; // each profile and mistake that could be a part
    size_t single_count;
    docket_entry sample[MAX_SAMPLE];
    size_t sample_count;
    size_t sample_additions;
    double work_left;
    matches found;
} search;

size_t cost_of_call(const qx_call *call)
{
    const qx_tensor *output = &call->outputs[0];
    double cost = 1000 + 20 * (double)call_bytes(call);
    if (qx_op_is_weighted(call->op) && call->input_count > 1 && output->shape.rank != 0) {
        const double channels = fmax(1, (double)output->shape.dims[output->shape.rank - 1]);
        cost +=
            (double)qx_elements_of(output) * (double)qx_elements_of(&call->inputs[1]) / channels;
    }
    return (size_t)fmin(cost, 1e9);
}

static int failures_first(const void *one, const void *other)
{
    const docket_entry *a = one;
    const docket_entry *b = other;
    const int passes =
        (a->shown->judged.outcome == VERDICT_PASS) - (b->shown->judged.outcome == VERDICT_PASS);
    if (passes != 0) {
        return passes;
    }
    return a->cost != b->cost ? (a->cost > b->cost) - (a->cost < b->cost)
                              : (a->order > b->order) - (a->order < b->order);
}

static void enter(docket *all, const exhibit *shown)
{
    const qx_call *call = &shown->vector.call;
    all->entries[all->count] = (docket_entry){shown, cost_of_call(call), all->count};
    all->count++;
    all->failures += shown->judged.outcome != VERDICT_PASS;
    all->op = call->op;
    all->labels |= QX_BIT(call->profile);
}

docket docket_of(const scope *about, const exhibit *const *more, size_t more_count, arena *memory)
{
    size_t room = more_count;
    for (const exhibit *each = scope_next(about, NULL); each != NULL;
         each = scope_next(about, each)) {
        room++;
    }
    docket all = {.entries = arena_take(memory, room, sizeof(docket_entry))};
    for (const exhibit *each = scope_next(about, NULL); each != NULL;
         each = scope_next(about, each)) {
        bool is_more = false;
        for (size_t i = 0; i < more_count; i++) {
            is_more |= more[i] == each;
        }
        if (!is_more) {
            enter(&all, each);
        }
    }
    for (size_t i = 0; i < more_count; i++) {
        enter(&all, more[i]);
    }
    qsort(all.entries, all.count, sizeof *all.entries, failures_first);
    return all;
}

static void list_singles(search *s, arena *memory)
{
    size_t room = QX_PROFILE_COUNT;
    while (ref_mistake_at(room - QX_PROFILE_COUNT) != NULL) {
        room++;
    }
    s->singles = arena_take(memory, room, sizeof *s->singles);
    for (qx_profile profile = 0; profile < QX_PROFILE_COUNT; profile++) {
        if (qx_op_has_profile(s->all->op, profile)) {
            s->singles[s->single_count++] = (ref_combination){true, profile, .count = 0};
        }
    }
    for (size_t i = 0; s->all->failures != 0 && ref_mistake_at(i) != NULL; i++) {
        const ref_mistake *mistake = ref_mistake_at(i);
        if (ref_mistake_concerns(mistake, s->all->op) || ref_mistake_is_about_buffers(mistake)) {
            s->singles[s->single_count++] = (ref_combination){.count = 1, .parts = {mistake}};
        }
    }
}

// False if they don't compose, or if a mistake can't be made in the profile beneath it.
static bool join(const search *s, ref_combination *joined, const ref_combination *single)
{
    if (single->has_profile) {
        if (joined->has_profile ||
            (s->all->labels == QX_BIT(single->profile) && ref_profile_in_use() == NULL)) {
            return false;
        }
        joined->has_profile = true;
        joined->profile = single->profile;
    } else if (ref_mistake_is_about_buffers(single->parts[0]) ||
               !ref_combination_add(joined, single->parts[0])) {
        return false;
    }
    for (size_t i = 0; joined->has_profile && i < joined->count; i++) {
        if (!ref_mistake_applies(joined->parts[i], s->all->op, joined->profile)) {
            return false;
        }
    }
    return true;
}

static void sample_evenly(search *s, size_t first, size_t end, size_t most, size_t cost_left)
{
    const docket_entry *entries = s->all->entries;
    size_t cheap = first;
    while (cheap < end && entries[cheap].cost <= cost_left / most * 2) {
        cheap++;
    }
    const size_t span = cheap - first > most ? cheap - first : most;
    for (size_t i = 0; i < most && first + i * span / most < end; i++) {
        const docket_entry *entry = &entries[first + i * span / most];
        if (entry->cost > cost_left && s->sample_count != 0) {
            return;
        }
        cost_left -= entry->cost < cost_left ? entry->cost : cost_left;
        s->sample[s->sample_count++] = *entry;
    }
}

// A case that rules out one guess tends to rule out the next, so it moves up, past all
// that aren't much cheaper.
static bool fits_sample(search *s, const ref_combination *guess)
{
    for (size_t i = 0; i < s->sample_count; i++) {
        const docket_entry entry = s->sample[i];
        s->work_left -= (double)entry.cost;
        if (!arithmetic_reproduces(guess, entry.shown)) {
            for (; i > 0 && s->sample[i - 1].cost >= entry.cost / 4; i--) {
                s->sample[i] = s->sample[i - 1];
            }
            s->sample[i] = entry;
            return false;
        }
    }
    return true;
}

static void try_guess(search *s, const ref_combination *guess)
{
    for (size_t i = 0; i < s->found.rival_count; i++) {
        if (ref_combinations_equal(&s->found.rivals[i], guess)) {
            return;
        }
    }
    if (!fits_sample(s, guess)) {
        return;
    }
    for (size_t i = 0; i < s->all->count; i++) {
        const docket_entry *entry = &s->all->entries[i];
        s->work_left -= (double)entry->cost / 16; // a survivor must not use up the search
        if (!arithmetic_reproduces(guess, entry->shown)) {
            s->sample_count += s->sample_count < MAX_SAMPLE;
            s->sample[s->sample_count - 1] = *entry;
            s->sample_additions++;
            return;
        }
    }
    if (s->found.rival_count != 0 && arithmetic_size(guess) < arithmetic_size(s->found.rivals)) {
        s->found.rival_count = 0;
    }
    if (s->found.rival_count == 0 || arithmetic_size(guess) == arithmetic_size(s->found.rivals)) {
        add_rival(&s->found, guess);
    }
}

// Tries `base` with every choice of one to three more parts, while work is left.
static void try_additions(search *s, const ref_combination *base, size_t more)
{
    for (size_t i = 0; i < s->single_count && s->work_left > 0; i++) {
        ref_combination one = *base;
        if (!join(s, &one, &s->singles[i])) {
            continue;
        }
        if (more == 1) {
            try_guess(s, &one);
        }
        for (size_t j = i + 1; more > 1 && j < s->single_count && s->work_left > 0; j++) {
            ref_combination two = one;
            if (!join(s, &two, &s->singles[j])) {
                continue;
            }
            if (more == 2) {
                try_guess(s, &two);
            }
            for (size_t k = j + 1; more > 2 && k < s->single_count; k++) {
                ref_combination three = two;
                if (join(s, &three, &s->singles[k])) {
                    try_guess(s, &three);
                }
            }
        }
    }
}

// 0 for the port's answer; else 1, and up to 3 more as the elements are many and far off.
static double distance_on(const ref_combination *guess, const exhibit *shown)
{
    if (shown->judged.compared == 0) {
        return !arithmetic_reproduces(guess, shown);
    }
    arena memory = {0};
    const vector_case supposed = prediction_of(guess, &shown->vector, &shown->given, &memory);
    double sum = 0;
    for (size_t k = 0; supposed.error == QX_OK && k < supposed.call.output_count; k++) {
        const size_t count = qx_elements_of(&supposed.call.outputs[k]);
        for (size_t i = 0; i < count; i++) {
            const uint64_t gap = gap_at(&supposed, &shown->given, k, i).size;
            sum += gap == 0 ? 0 : 1 + fmin(ilogb((double)gap), 8) / 4;
        }
    }
    arena_clear(&memory);
    return supposed.error != QX_OK ? 4 : (sum != 0) + sum / (double)shown->judged.compared;
}

// Stops once it is at `bound`.
static double distance_of(search *s, const ref_combination *guess, double bound)
{
    double sum = 0;
    for (size_t i = 0; i < s->sample_count && sum < bound; i++) {
        s->work_left -= (double)s->sample[i].cost;
        sum += distance_on(guess, s->sample[i].shown);
    }
    return sum;
}

typedef struct beam {
    size_t count;
    ref_combination guesses[BEAM_WIDTH];
    double distances[BEAM_WIDTH]; // rising
} beam;

static void offer(search *s, beam *next, const ref_combination *guess, double bound)
{
    for (size_t i = 0; i < next->count; i++) {
        if (ref_combinations_equal(&next->guesses[i], guess)) {
            return;
        }
    }
    bound = next->count == BEAM_WIDTH ? fmin(bound, next->distances[BEAM_WIDTH - 1]) : bound;
    const double distance = distance_of(s, guess, bound);
    if (distance >= bound) {
        return;
    }
    next->count += next->count < BEAM_WIDTH;
    size_t place = next->count - 1;
    for (; place > 0 && next->distances[place - 1] > distance; place--) {
        next->guesses[place] = next->guesses[place - 1];
        next->distances[place] = next->distances[place - 1];
    }
    next->guesses[place] = *guess;
    next->distances[place] = distance;
}

static beam widen(search *s, const beam *last)
{
    beam next = {0};
    for (size_t i = 0; i < last->count; i++) {
        for (size_t j = 0; j < s->single_count && s->work_left > 0; j++) {
            ref_combination guess = last->guesses[i];
            if (join(s, &guess, &s->singles[j])) {
                offer(s, &next, &guess, last->distances[i] * (1 - LEAST_GAIN));
            }
        }
    }
    return next;
}

// Returns the single parts that came nearest.
static beam climb(search *s)
{
    beam level = {.count = 1};
    level.distances[0] = distance_of(s, level.guesses, INFINITY);
    beam singles = {0};
    for (size_t size = 1; size <= MAX_SIZE && s->found.rival_count == 0; size++) {
        level = widen(s, &level);
        singles = size == 1 ? level : singles;
        for (size_t i = 0; i < level.count; i++) {
            if (level.distances[i] == 0) {
                try_guess(s, &level.guesses[i]);
                level.distances[i] = distance_of(s, &level.guesses[i], INFINITY);
            }
        }
    }
    return singles;
}

static bool can_try_pairs(const search *s)
{
    return (double)s->sample[0].cost * (double)(s->single_count * s->single_count) / 2 <
           s->work_left;
}

static void seek_combination(search *s)
{
    beam singles = {0};
    for (size_t seen = SIZE_MAX;
         seen != s->sample_additions && s->found.rival_count == 0 && s->work_left > 0;) {
        seen = s->sample_additions;
        singles = climb(s);
    }
    if (s->found.rival_count == 0 && can_try_pairs(s)) {
        try_additions(s, &(ref_combination){0}, 2);
    }
    for (size_t i = 0; i < singles.count && s->found.rival_count == 0 && can_try_pairs(s); i++) {
        try_additions(s, &singles.guesses[i], 2);
    }
}

ref_combination without_part(const ref_combination *whole, size_t index)
{
    ref_combination rest = {whole->has_profile && index < whole->count, whole->profile, .count = 0};
    for (size_t i = 0; i < whole->count; i++) {
        if (i != index) {
            rest.parts[rest.count++] = whole->parts[i];
        }
    }
    return rest;
}

// Rules out every smaller combination, or else names none. Then it tries each part's stand-ins.
static void complete_combination(search *s)
{
    s->work_left = WORK_TO_COMPLETE;
    for (size_t size = 2; size < arithmetic_size(s->found.rivals); size++) {
        try_additions(s, &(ref_combination){0}, size);
    }
    if (s->work_left <= 0) {
        s->found = (matches){0};
        return;
    }
    const ref_combination first = s->found.rivals[0];
    for (size_t left_out = 0; left_out < arithmetic_size(&first); left_out++) {
        const ref_combination rest = without_part(&first, left_out);
        try_additions(s, &rest, 1);
    }
}

matches search_docket(const docket *all)
{
    if (all->count == 0) {
        return (matches){0};
    }
    arena memory = {0};
    search s = {.all = all, .found.op = all->op};
    list_singles(&s, &memory);
    sample_evenly(&s, 0, all->failures, SAMPLED_FAILURES, SAMPLE_COST);
    sample_evenly(&s, all->failures, all->count, SAMPLED_PASSES, SAMPLE_COST / 4);
    for (size_t i = 0; i < s.single_count; i++) {
        try_guess(&s, &s.singles[i]);
    }
    // No arithmetic gives a crash or a hang.
    bool all_answered = all->failures != 0;
    for (size_t i = 0; i < all->failures; i++) {
        all_answered &= all->entries[i].shown->given.transport_status == VERDICT_PASS;
    }
    if (s.found.rival_count == 0 && all_answered) {
        s.work_left = WORK;
        seek_combination(&s);
        if (s.found.rival_count != 0) {
            complete_combination(&s);
        }
    }
    arena_clear(&memory);
    keep_rivals(&s.found, UINT32_MAX);
    return s.found;
}
