// Which calls and elements meet a condition, and which failures a class covers.
#include <math.h>

#include "study.h"

bool row_meets(const study *s, const condition *c, const float *row, size_t left_out)
{
    for (size_t i = 0; i < c->count; i++) {
        const literal *one = &c->each[i];
        if (i != left_out && one->factor >= s->call_count &&
            (row == NULL || !literal_holds(one, row[one->factor - s->call_count]))) {
            return false;
        }
    }
    return true;
}

bool call_meets(const study *s, const condition *c, const record *r, size_t left_out)
{
    for (size_t i = 0; i < c->count; i++) {
        const literal *one = &c->each[i];
        if (i != left_out && one->factor < s->call_count &&
            (r->of_call == NULL || !literal_holds(one, r->of_call[one->factor]))) {
            return false;
        }
    }
    return true;
}

size_t rows_meeting(const study *s, const condition *c, const float *rows, size_t count,
                    size_t left_out)
{
    size_t meeting = 0;
    for (size_t i = 0; i < count; i++) {
        meeting += row_meets(s, c, rows + i * s->element_count, left_out);
    }
    return meeting;
}

bool record_meets(const study *s, const condition *c, const record *r, size_t left_out)
{
    return call_meets(s, c, r, left_out) &&
           (row_meets(s, c, NULL, left_out) ||
            rows_meeting(s, c, r->wrong, r->wrong_count, left_out) != 0 ||
            rows_meeting(s, c, r->right, r->right_count, left_out) != 0);
}

bool class_has_symptom(const failure_class *c, symptom kind)
{
    return (c->symptoms & QX_BIT(kind)) != 0 ||
           (kind == SYMPTOM_OFF_BY_ONE && (c->symptoms & QX_BIT(SYMPTOM_WRONG_VALUES)) != 0);
}

bool class_covers(const study *s, const failure_class *c, const record *failure)
{
    // An empty input starts no class of its own where a known one accounts for the failure.
    const bool has_empty_input = failure->kind == SYMPTOM_ODD_CALL && failure->of_call != NULL;
    return (class_has_symptom(c, failure->kind) ||
            (has_empty_input && class_has_symptom(c, failure->shows))) &&
           call_meets(s, &c->holds, failure, NO_LITERAL) &&
           row_meets(s, &c->holds, failure->least, NO_LITERAL) &&
           row_meets(s, &c->holds, failure->most, NO_LITERAL);
}

bool is_covered(const study *s, const record *failure, const failure_class *but)
{
    for (const failure_class *c = s->classes; c != NULL; c = c->next) {
        if (c != but && c->holds.count != 0 && class_covers(s, c, failure)) {
            return true;
        }
    }
    return false;
}

bool other_class_meets(const study *s, const record *failure, const failure_class *but)
{
    for (const failure_class *c = s->classes; c != NULL; c = c->next) {
        if (c != but && c->holds.count != 0 && class_has_symptom(c, SYMPTOM_WRONG_VALUES) &&
            record_meets(s, &c->holds, failure, NO_LITERAL)) {
            return true;
        }
    }
    return false;
}

static failure_class *class_of_element(const study *s, const record *failure, const float *row)
{
    failure_class *c = s->classes;
    while (c != NULL && (!class_has_symptom(c, SYMPTOM_OFF_BY_ONE) ||
                         !call_meets(s, &c->holds, failure, NO_LITERAL) ||
                         !row_meets(s, &c->holds, row, NO_LITERAL))) {
        c = c->next;
    }
    return c;
}

bool classes_share_all(const study *s, const record *failure)
{
    const exhibit *shown = failure->shown;
    for (size_t i = 0; i < qx_elements_of(shown->vector.call.outputs); i++) {
        float row[MAX_FACTORS];
        if (!element_matches(&shown->vector, &shown->given, 0, i)) {
            read_element_factors(&(factor_reader){.values = row}, &shown->vector.call, i, true);
            if (class_of_element(s, failure, row) == NULL) {
                return false;
            }
        }
    }
    return true;
}

failure_class *classes_share(const study *s, const record *failure)
{
    failure_class *first = NULL;
    bool several = false;
    for (size_t i = 0; i < failure->wrong_count; i++) {
        failure_class *c = class_of_element(s, failure, failure->wrong + i * s->element_count);
        if (c == NULL) {
            return NULL;
        }
        several = several || (first != NULL && first != c);
        first = first == NULL || class_has_symptom(c, failure->kind) ? c : first;
    }
    return several && class_has_symptom(first, failure->kind) ? first : NULL;
}

void class_widen(const study *s, failure_class *c, const record *failure)
{
    for (size_t f = 0; f < s->call_count + s->element_count; f++) {
        const bool of_call = f < s->call_count;
        const float *least = of_call ? failure->of_call : failure->least;
        const float *most = of_call ? failure->of_call : failure->most;
        const size_t at = of_call ? f : f - s->call_count;
        const bool unknown = least == NULL || isnan(least[at]) || isnan(c->least[f]);
        c->least[f] = unknown ? NAN : fminf(c->least[f], least[at]);
        c->most[f] = unknown ? NAN : fmaxf(c->most[f], most[at]);
    }
}

bool class_admits(const explained_class *told, const exhibit *failure)
{
    const qx_call *call = &failure->vector.call;
    float of_call[MAX_FACTORS];
    factor_reader reader = {.values = of_call};
    read_call_factors(&reader, call);
    const study s = {.call_count = reader.count};
    bool meets = call_meets(&s, told->literals, &(record){.of_call = of_call}, NO_LITERAL);
    const bool of_elements = !row_meets(&s, told->literals, NULL, NO_LITERAL);
    if (of_elements && failure->judged.differing == 0) {
        return false;
    }
    for (size_t i = 0; meets && of_elements && i < qx_elements_of(call->outputs); i++) {
        if (!element_matches(&failure->vector, &failure->given, 0, i)) {
            float row[MAX_FACTORS];
            read_element_factors(&(factor_reader){.values = row}, call, i, true);
            meets = row_meets(&s, told->literals, row, NO_LITERAL);
        }
    }
    return meets;
}

bool fails_everywhere(const explained_class *told)
{
    size_t cases = 0;
    size_t failed = 0;
    for (const exhibit *each = told->members; each != NULL; each = each->next) {
        cases += !each->is_experiment;
        failed += !each->is_experiment && each->judged.outcome != VERDICT_PASS;
    }
    return told->condition.count == 0 && told->symptoms != QX_BIT(SYMPTOM_ODD_CALL) &&
           (5 * told->meeting_failed >= 4 * told->meeting ||
            (told->step.step == STAGE_RESCALE && 2 * failed > cases));
}
