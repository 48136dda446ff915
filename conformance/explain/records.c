// Reads the factors of the exhibits that a study is about.
#include <math.h>

#include "study.h"

#define WRONG_SAMPLES 8
#define RIGHT_SAMPLES 12
#define SAMPLES_OF_A_CASE_THAT_PASSED 6

static bool has_factors(const exhibit *shown)
{
    return shown->vector.error == QX_OK && qx_elements_of(shown->vector.call.outputs) != 0;
}

static bool is_odd(const exhibit *shown)
{
    const qx_call *call = &shown->vector.call;
    bool empty = !has_factors(shown);
    for (size_t i = 0; !empty && i < call->input_count; i++) {
        empty = (i < 2 || qx_input_is(call->op, i, QX_REPEATED)) &&
                call->inputs[i].type != QX_ABSENT && qx_elements_of(&call->inputs[i]) == 0;
    }
    return empty;
}

static symptom symptom_of_answer(const exhibit *shown)
{
    const judgement *judged = &shown->judged;
    if (judged->outcome == VERDICT_PASS) {
        return SYMPTOM_NONE;
    }
    if (judged->outcome != VERDICT_MISMATCH) {
        return judged->outcome == VERDICT_TIMEOUT ? SYMPTOM_HANG : SYMPTOM_CRASH;
    }
    if (judged->differing != 0) {
        return judged->widest == 1 ? SYMPTOM_OFF_BY_ONE : SYMPTOM_WRONG_VALUES;
    }
    return shown->given.found.status == QX_OK ? SYMPTOM_MISDEED : SYMPTOM_REFUSAL;
}

symptom symptom_of(const exhibit *shown)
{
    const symptom shows = symptom_of_answer(shown);
    return shows != SYMPTOM_NONE && is_odd(shown) ? SYMPTOM_ODD_CALL : shows;
}

static bool differs(const exhibit *shown, size_t element)
{
    return shown->judged.differing != 0 &&
           !element_matches(&shown->vector, &shown->given, 0, element);
}

static void widen_bounds(const study *s, record *r, const float *row, bool traced)
{
    for (size_t f = 0; f < s->element_count; f++) {
        if (isnan(row[f]) && !traced) {
            continue;
        }
        const bool unknown = isnan(row[f]) || isnan(r->least[f]);
        r->least[f] = unknown ? NAN : fminf(r->least[f], row[f]);
        r->most[f] = unknown ? NAN : fmaxf(r->most[f], row[f]);
    }
}

static const float *read_rows(study *s, const qx_call *call, const size_t *elements, size_t count)
{
    float *rows = arena_take(&s->memory, count * s->element_count, sizeof *rows);
    for (size_t i = 0; i < count; i++) {
        factor_reader reader = {.values = rows + i * s->element_count};
        read_element_factors(&reader, call, elements[i], true);
    }
    return rows;
}

// Keeps each element that it is offered with the same chance.
static void offer(gen_random *random, size_t *kept, size_t room, size_t seen, size_t element)
{
    const size_t place = seen < room ? seen : gen_below(random, seen + 1);
    if (place < room) {
        kept[place] = element;
    }
}

// The right ones that lie just before the first wrong element, and just after the last, on any
// axis.
static size_t add_neighbours(const exhibit *shown, size_t last, size_t *kept, size_t count)
{
    const qx_shape *shape = &shown->vector.call.outputs->shape;
    const size_t first = shown->judged.element;
    const size_t elements = qx_elements_of(shown->vector.call.outputs);
    size_t stride = 1;
    for (size_t d = shape->rank; d-- > 0; stride *= shape->dims[d]) {
        if (shape->dims[d] > 1 && first >= stride) {
            kept[count++] = first - stride;
        }
        if (shape->dims[d] > 1 && last + stride < elements) {
            kept[count++] = last + stride;
        }
    }
    return count;
}

static void sample_elements(study *s, record *r)
{
    const exhibit *shown = r->shown;
    const qx_call *call = &shown->vector.call;
    const size_t elements = qx_elements_of(call->outputs);
    const size_t room = r->kind == SYMPTOM_NONE && !shown->is_experiment
                            ? SAMPLES_OF_A_CASE_THAT_PASSED
                            : RIGHT_SAMPLES;
    size_t wrong[WRONG_SAMPLES] = {0};
    size_t right[RIGHT_SAMPLES + 2 * QX_MAX_RANK] = {0};
    size_t wrong_seen = 0;
    size_t right_seen = 0;
    size_t last = 0;
    for (size_t i = 0; i < elements; i++) {
        if (differs(shown, i)) {
            offer(&s->random, wrong, WRONG_SAMPLES, wrong_seen++, i);
            last = i;
        } else {
            offer(&s->random, right, room, right_seen++, i);
        }
    }
    r->wrong_count = wrong_seen < WRONG_SAMPLES ? wrong_seen : WRONG_SAMPLES;
    r->right_count = right_seen < room ? right_seen : room;
    if (wrong_seen != 0 && right_seen > room) {
        r->right_count = add_neighbours(shown, last, right, room);
    }
    r->wrong = read_rows(s, call, wrong, r->wrong_count);
    r->right = read_rows(s, call, right, r->right_count);
    // Where a later output differs too, the elements of the first say nothing.
    if (wrong_seen != 0 && wrong_seen == shown->judged.differing) {
        r->least = arena_copy(&s->memory, r->wrong, s->element_count, sizeof(float));
        r->most = arena_copy(&s->memory, r->wrong, s->element_count, sizeof(float));
        for (size_t i = 1; i < r->wrong_count; i++) {
            widen_bounds(s, r, r->wrong + i * s->element_count, true);
        }
    }
    r->deepened = r->least == NULL || wrong_seen <= WRONG_SAMPLES;
}

void record_deepen(const study *s, record *failure, size_t most_traced)
{
    const exhibit *shown = failure->shown;
    const qx_call *call = &shown->vector.call;
    const size_t step = most_traced != 0 ? shown->judged.differing / most_traced + 1 : 0;
    const size_t count = failure->deepened ? 0 : qx_elements_of(call->outputs);
    for (size_t i = 0, met = 0; i < count; i++) {
        if (differs(shown, i)) {
            float row[MAX_FACTORS];
            const bool traced = step != 0 && met++ % step == 0;
            read_element_factors(&(factor_reader){.values = row}, call, i, traced);
            widen_bounds(s, failure, row, traced);
        }
    }
    failure->deepened = failure->deepened || most_traced != 0;
}

static void name_factors(study *s, const qx_call *call)
{
    float values[MAX_FACTORS];
    s->factors = arena_take(&s->memory, (size_t)2 * MAX_FACTORS, sizeof *s->factors);
    factor_reader reader = {.values = values, .labels = s->factors, .memory = &s->memory};
    read_call_factors(&reader, call);
    s->call_count = reader.count;
    reader = (factor_reader){values, .labels = s->factors + s->call_count, .memory = &s->memory};
    read_element_factors(&reader, call, 0, false);
    s->element_count = reader.count;
}

static record *add_record(study *s, const exhibit *shown)
{
    record *r = arena_take(&s->memory, 1, sizeof *r);
    *r = (record){.shown = shown,
                  .kind = symptom_of(shown),
                  .shows = symptom_of_answer(shown),
                  .deepened = true,
                  .next = s->records};
    s->records = r;
    if (shown->judged.outcome == VERDICT_MISMATCH &&
        (s->named & QX_BIT(shown->vector.call.profile)) != 0) {
        r->kind = SYMPTOM_NONE;
    }
    if (!has_factors(shown)) {
        return r;
    }
    if (s->factors == NULL) {
        name_factors(s, &shown->vector.call);
    }
    float *values = arena_take(&s->memory, s->call_count, sizeof *values);
    read_call_factors(&(factor_reader){.values = values}, &shown->vector.call);
    r->of_call = values;
    if (exhibit_has_values(shown)) {
        sample_elements(s, r);
    }
    return r;
}

static const exhibit *list_of(const study *s, size_t which)
{
    return which == 0 ? s->lab->kept->of[s->op] : s->lab->kept->unanswered[s->op];
}

// Experiments go in second, so the new ones lie between the head and the one that was second.
void study_take_new_evidence(study *s)
{
    for (size_t which = 0; which < 2; which++) {
        const exhibit *head = list_of(s, which);
        if (head == NULL) {
            continue;
        }
        if (s->heads[which] == NULL) {
            add_record(s, head);
            s->heads[which] = head;
        }
        for (const exhibit *each = head->next; each != NULL && each != s->seconds[which];
             each = each->next) {
            add_record(s, each);
        }
        s->seconds[which] = head->next;
    }
}

void study_open(study *s)
{
    s->random = gen_stream(1, qx_op_name(s->op));
    for (const exhibit *each = scope_next(&s->about, NULL); each != NULL;
         each = scope_next(&s->about, each)) {
        add_record(s, each);
    }
    for (const exhibit *each = list_of(s, 1); each != NULL; each = each->next) {
        add_record(s, each);
    }
    for (size_t which = 0; which < 2; which++) {
        s->heads[which] = list_of(s, which);
        s->seconds[which] = s->heads[which] != NULL ? s->heads[which]->next : NULL;
    }
}

record *study_ask(study *s, const qx_call *call, arena *scratch)
{
    const exhibit *shown = s->on_rules ? experiment_on_rules(s->lab, call, scratch)
                                       : experiment(s->lab, call, scratch);
    study_take_new_evidence(s);
    return shown != NULL ? s->records : NULL;
}
