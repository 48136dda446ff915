// A class's condition. Its failures span a box in the space of factors, so every face of the box
// holds in all of them. The faces worth saying are those that leave out near misses: calls that
// pass and differ from a failure in one thing, and the right elements of failures.
#include <math.h>

#include "study.h"

// Pairs of a failure and its near miss that confirm a literal; by chance, one in a thousand.
#define CONFIRMING_PAIRS 10.0
#define PAIRS_AT_A_THRESHOLD 3.0
#define MOST_FAILURES_WEIGHED 150

static bool row_meets(const study *s, const condition *c, const float *row, size_t left_out)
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

static bool call_meets(const study *s, const condition *c, const record *r, size_t left_out)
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

static size_t rows_meeting(const study *s, const condition *c, const float *rows, size_t count,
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
    return class_has_symptom(c, failure->kind) && call_meets(s, &c->holds, failure, NO_LITERAL) &&
           row_meets(s, &c->holds, failure->least, NO_LITERAL) &&
           row_meets(s, &c->holds, failure->most, NO_LITERAL);
}

bool is_covered(const study *s, const record *failure, const failure_class *but)
{
    for (const failure_class *c = s->classes; c != NULL; c = c->next) {
        if (c != but && class_covers(s, c, failure)) {
            return true;
        }
    }
    return false;
}

bool other_class_meets(const study *s, const record *failure, const failure_class *but)
{
    for (const failure_class *c = s->classes; c != NULL; c = c->next) {
        if (c != but && class_has_symptom(c, SYMPTOM_WRONG_VALUES) &&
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

static bool is_near_miss(const failure_class *c, const record *r)
{
    const bool answers_count = (c->symptoms & ~(QX_BIT(SYMPTOM_CRASH) | QX_BIT(SYMPTOM_HANG))) == 0;
    return r->control != NULL && r->control->owner == c && r->of_call != NULL &&
           (r->kind == SYMPTOM_NONE || (answers_count && exhibit_has_values(r->shown)));
}

typedef struct miss {
    const float *of_call;
    const float *of_element;
    double weight;
} miss;

typedef struct miss_list {
    miss *each;
    size_t count;
} miss_list;

static miss_list near_misses(const study *s, const failure_class *c, arena *memory)
{
    miss_list list = {0};
    for (int fills = 0; fills < 2; fills++) {
        list = (miss_list){fills ? arena_take(memory, list.count, sizeof(miss)) : NULL, 0};
        size_t failures = 0;
        for (const record *r = s->records; r != NULL; r = r->next) {
            const bool within = r->owner == c && !r->mixed && r->least != NULL &&
                                r->right_count != 0 && failures++ < MOST_FAILURES_WEIGHED;
            for (size_t i = 0; (within || is_near_miss(c, r)) && i < r->right_count; i++) {
                if (fills) {
                    list.each[list.count] = (miss){r->of_call, r->right + i * s->element_count,
                                                   (within ? 0.5 : 1) / (double)r->right_count};
                }
                list.count++;
            }
        }
    }
    return list;
}

static bool leaves_out(const study *s, const literal *one, const miss *near)
{
    return !literal_holds(one, one->factor < s->call_count
                                   ? near->of_call[one->factor]
                                   : near->of_element[one->factor - s->call_count]);
}

// A count has two faces, the lower one first. False if there is none that can be said.
static bool face_of(const study *s, const failure_class *c, size_t f, size_t side, literal *face)
{
    const factor *about = &s->factors[f];
    const float least = c->least[f];
    if (isnan(least) || c->unconfirmed[f][side]) {
        return false;
    }
    // Hardly any fault of addressing touches the very first element, so that says nothing.
    if (f == s->call_count && side == 0 && least <= 1) {
        return false;
    }
    if (about->kind == FACTOR_RESIDUE) {
        size_t count = f;
        while (s->factors[count].kind != FACTOR_COUNT) {
            count--;
        }
        if (c->least[count] == c->most[count]) {
            return false; // one number shows no period
        }
    }
    if (about->kind == FACTOR_COUNT || about->kind == FACTOR_BITS) {
        *face = side == 0 ? (literal){f, least, INFINITY} : (literal){f, -INFINITY, c->most[f]};
        return about->kind == FACTOR_COUNT || side == 0;
    }
    *face = (literal){f, least, least};
    return side == 0 && least == c->most[f] &&
           (about->kind == FACTOR_RESIDUE || (least != 0 ? about->name : about->opposite) != NULL);
}

void class_doubt(failure_class *c, const literal *one)
{
    c->unconfirmed[one->factor][one->least == -INFINITY] = true;
}

// Of faces that do about as well, the plainest and the strictest is said; and one that the failures
// outside all classes share, as most of those turn out to be of this class.
static double merit_of(const study *s, const failure_class *c, const literal *face)
{
    const factor *about = &s->factors[face->factor];
    const bool of_call_face = face->factor < s->call_count;
    size_t open = 1;
    size_t sharing = 1;
    size_t cases = 1;
    size_t left_out = 0;
    for (const record *r = s->records; r != NULL; r = r->next) {
        const bool of_call = face->factor < s->call_count;
        const float *least = of_call ? r->of_call : r->least;
        if (of_call && least != NULL && r->kind == SYMPTOM_NONE && !r->shown->is_experiment) {
            cases++;
            left_out += !literal_holds(face, least[face->factor]);
        }
        if (r->owner == NULL && least != NULL && (c->symptoms & QX_BIT(r->kind)) != 0) {
            const size_t at = of_call ? face->factor : face->factor - s->call_count;
            open++;
            sharing += literal_holds(face, least[at]) &&
                       literal_holds(face, (of_call ? least : r->most)[at]);
        }
    }
    const double strength = of_call_face ? (double)left_out / (double)cases : 0.9;
    return (0.92 + 0.08 * strength) * (about->derived ? 0.8 : 1) *
           (about->modulus != 0 ? 0.97 : 1) * (isinf(face->least) || face->most == 0 ? 0.98 : 1) *
           (about->of_data ? 0.95 : 1) * (face->factor < s->call_count ? 1 : 0.99) *
           (1 + (double)sharing / (double)open);
}

static double weight_inside(const study *s, const condition *c, const miss_list *misses,
                            size_t left_out)
{
    double weight = 0;
    for (size_t m = 0; m < misses->count; m++) {
        bool inside = true;
        for (size_t i = 0; inside && i < c->count; i++) {
            inside = i == left_out || !leaves_out(s, &c->each[i], &misses->each[m]);
        }
        weight += inside ? misses->each[m].weight : 0;
    }
    return weight;
}

#define LEAST_GAIN 0.45

static bool add_best_face(const study *s, failure_class *c, miss_list *inside)
{
    literal best = {0};
    double best_worth = 0;
    for (size_t f = 0; f < s->call_count + s->element_count; f++) {
        literal face = {0};
        for (size_t side = 0; side < 2; side++) {
            double gain = 0;
            const size_t count = face_of(s, c, f, side, &face) ? inside->count : 0;
            for (size_t m = 0; m < count; m++) {
                gain += leaves_out(s, &face, &inside->each[m]) ? inside->each[m].weight : 0;
            }
            const double worth =
                gain >= LEAST_GAIN && 2 * gain > best_worth ? gain * merit_of(s, c, &face) : 0;
            if (worth > best_worth * (1 + 1e-6)) {
                best = face;
                best_worth = worth;
            }
        }
    }
    if (best_worth == 0) {
        return false;
    }
    c->holds.each[c->holds.count++] = best;
    size_t kept = 0;
    for (size_t m = 0; m < inside->count; m++) {
        if (!leaves_out(s, &best, &inside->each[m])) {
            inside->each[kept++] = inside->each[m];
        }
    }
    inside->count = kept;
    return true;
}

double class_induce(const study *s, failure_class *c)
{
    arena memory = {0};
    const miss_list all = near_misses(s, c, &memory);
    miss_list inside = {arena_copy(&memory, all.each, all.count, sizeof(miss)), all.count};
    condition *holds = &c->holds;
    *holds = (condition){0};
    while (holds->count < MAX_LITERALS && add_best_face(s, c, &inside)) {
    }
    // A face that was taken early may add nothing to those taken after it.
    double weight = weight_inside(s, holds, &all, NO_LITERAL);
    for (size_t i = 0; i < holds->count;) {
        const double without = weight_inside(s, holds, &all, i);
        if (without - weight < LEAST_GAIN) {
            memmove(&holds->each[i], &holds->each[i + 1], (--holds->count - i) * sizeof(literal));
            weight = without;
        } else {
            i++;
        }
    }
    arena_clear(&memory);
    return weight;
}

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
    return s->factors[one->factor].kind != FACTOR_COUNT
               ? anywhere
               : fmin(anywhere, fmin(support[1] / PAIRS_AT_A_THRESHOLD, next_was_asked ? 9 : 0.9));
}

bool is_refuted(const failure_class *c, const literal *one)
{
    return !literal_holds(one, c->least[one->factor]) || !literal_holds(one, c->most[one->factor]);
}

void class_settle(const study *s, failure_class *c)
{
    bool stands = c->holds.count != 0;
    for (size_t i = 0; i < c->holds.count; i++) {
        stands = stands && !is_refuted(c, &c->holds.each[i]);
    }
    for (bool settled = false; !settled; stands = false) {
        if (!stands) {
            class_induce(s, c);
        }
        // The weakest goes first, since it may keep the others' pairs from counting.
        size_t weakest = 0;
        double least = 1;
        for (size_t i = 0; i < c->holds.count; i++) {
            const literal *one = &c->holds.each[i];
            const bool tried = c->sorties[one->factor][one->least == -INFINITY] >= LEAST_SORTIES;
            const double support = tried ? literal_support(s, c, i) : 0;
            weakest = support < least ? i : weakest;
            least = fmin(least, support);
        }
        settled = least == 1;
        if (!settled) {
            class_doubt(c, &c->holds.each[weakest]);
        }
    }
}

bool class_absorb(const study *s, failure_class *c, record *failure)
{
    if (!class_has_symptom(c, failure->kind)) {
        return false;
    }
    arena memory = {0};
    const failure_class *before = arena_copy(&memory, c, 1, sizeof *c);
    const miss_list misses = near_misses(s, c, &memory);
    const double inside = weight_inside(s, &c->holds, &misses, NO_LITERAL);
    class_widen(s, c, failure);
    const bool fits = class_induce(s, c) <= inside + 2.5 && c->holds.count <= before->holds.count;
    if (fits) {
        for (size_t i = 0; i < before->holds.count; i++) {
            const literal *one = &before->holds.each[i];
            if (is_refuted(c, one)) {
                c->sorties[one->factor][one->least == -INFINITY] = 0;
            }
        }
        failure->owner = c;
        c->challenged = false;
    } else {
        *c = *before;
    }
    arena_clear(&memory);
    return fits;
}
