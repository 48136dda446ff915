// How far the answers confirm that a class's failures end at a literal.
#include <math.h>

#include "study.h"

// Pairs of a failure and its near miss that confirm a literal; by chance, one in a thousand.
#define CONFIRMING_PAIRS 10.0
#define PAIRS_AT_A_THRESHOLD 3.0

static float threshold_of(const literal *one)
{
    return isinf(one->least) ? one->most : one->least;
}

// How many wrong elements a failure would have had outside the literal, were that beside the point.
static void weigh_elements(const study *s, const condition *c, size_t index, const record *r,
                           double support[2])
{
    const literal *one = &c->each[index];
    const judgement *judged = &r->shown->judged;
    const double stands_for =
        fmax(1, (double)(judged->compared - judged->differing) / (double)r->right_count);
    double inside = 0;
    double outside = 0;
    double next_to = 0;
    for (size_t i = 0; i < r->right_count; i++) {
        const float *row = r->right + i * s->element_count;
        const float value = row[one->factor - s->call_count];
        if (row_meets(s, c, row, index)) {
            *(literal_holds(one, value) ? &inside : &outside) += stands_for;
            next_to += !literal_holds(one, value) && fabsf(value - threshold_of(one)) == 1;
        }
    }
    // A sample may well have missed the right ones inside.
    const double wrong = (double)judged->differing;
    const double rate = wrong / (wrong + inside + (stands_for - 1) / 2);
    support[0] += fmin(rate * outside, 0.7 + log2(wrong) / 2);
    const float edge = (isinf(one->least) ? r->most : r->least)[one->factor - s->call_count];
    support[1] += edge == threshold_of(one) ? fmin(rate * next_to, 1) : 0;
}

// Where the condition wants a residue too, the nearest count that has it is a block away.
static float widest_block(const study *s, const condition *c)
{
    float block = 1;
    for (size_t i = 0; i < c->count; i++) {
        block = fmaxf(block, (float)s->factors[c->each[i].factor].modulus);
    }
    return block;
}

// A register's width spoils most of the values just beyond it. Where few go wrong there, large
// values only make another fault likelier.
static bool starts_sharply(const study *s, const failure_class *c, size_t index)
{
    condition just_beyond = c->holds;
    just_beyond.each[index].most = just_beyond.each[index].least;
    size_t wrong = 0;
    size_t right = 0;
    for (const record *r = s->records; r != NULL; r = r->next) {
        if (r->shown->is_experiment && call_meets(s, &just_beyond, r, NO_LITERAL)) {
            wrong += rows_meeting(s, &just_beyond, r->wrong, r->wrong_count, NO_LITERAL) != 0;
            right += rows_meeting(s, &just_beyond, r->right, r->right_count, NO_LITERAL) != 0;
        }
    }
    return wrong != 0 && 4 * wrong >= 3 * right;
}

double literal_support(const study *s, const failure_class *c, size_t index)
{
    const condition *holds = &c->holds;
    const literal *one = &holds->each[index];
    const bool of_call = one->factor < s->call_count;
    double support[2] = {0, 0}; // anywhere, and at the threshold
    bool next_was_asked = !of_call;
    for (const record *r = s->records; r != NULL; r = r->next) {
        if (!of_call && r->owner == c && !r->mixed && r->least != NULL && r->right_count != 0) {
            weigh_elements(s, holds, index, r, support);
        }
        if (!is_near_miss(c, r) || record_meets(s, holds, r, NO_LITERAL)) {
            continue;
        }
        const float gap = of_call ? fabsf(r->of_call[one->factor] - threshold_of(one)) : INFINITY;
        next_was_asked =
            next_was_asked || (gap == 1 && !literal_holds(one, r->of_call[one->factor]));
        if (record_meets(s, holds, r, index)) {
            support[0]++;
            support[1] += gap <= widest_block(s, holds) &&
                          r->control->of_call[one->factor] == threshold_of(one);
        }
    }
    const double anywhere = support[0] / CONFIRMING_PAIRS;
    if (s->factors[one->factor].kind == FACTOR_BITS && !starts_sharply(s, c, index)) {
        return fmin(anywhere, 0.5);
    }
    return s->factors[one->factor].kind != FACTOR_COUNT || is_rounded(c, one)
               ? anywhere
               : fmin(anywhere, fmin(support[1] / PAIRS_AT_A_THRESHOLD, next_was_asked ? 9 : 0.9));
}
