// Chooses a class's condition. Its failures span a box in the space of factors, so every face of
// the box holds in all of them. The faces worth saying are those that leave out near misses: calls
// that pass and differ from a failure in one thing, and the right elements of failures.
#include <math.h>

#include "study.h"

#define MOST_FAILURES_WEIGHED 150
#define MOST_HINTS 40
#define LEAST_ROUNDED_THRESHOLD 256

bool is_near_miss(const failure_class *c, const record *r)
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

static miss_list near_misses(const study *s, const failure_class *c, bool with_hints, arena *memory)
{
    miss_list list = {0};
    for (int fills = 0; fills < 2; fills++) {
        list = (miss_list){fills ? arena_take(memory, list.count, sizeof(miss)) : NULL, 0};
        size_t failures = 0;
        for (const record *r = s->records; r != NULL; r = r->next) {
            const bool within = r->owner == c && !r->mixed && r->least != NULL &&
                                r->right_count != 0 && failures++ < MOST_FAILURES_WEIGHED;
            const double weight = within                           ? 0.5
                                  : is_near_miss(c, r)             ? 1
                                  : with_hints && r->hints_to == c ? 0.25
                                                                   : 0;
            for (size_t i = 0; weight != 0 && i < r->right_count; i++) {
                if (fills) {
                    list.each[list.count] = (miss){r->of_call, r->right + i * s->element_count,
                                                   weight / (double)r->right_count};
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
        const float from = c->rounded[f] && least >= 1 ? exp2f(floorf(log2f(least))) : least;
        *face = side == 0 ? (literal){f, from, INFINITY} : (literal){f, -INFINITY, c->most[f]};
        return about->kind == FACTOR_COUNT || side == 0;
    }
    *face = (literal){f, least, least};
    return side == 0 && least == c->most[f] &&
           (about->kind == FACTOR_RESIDUE || (least != 0 ? about->name : about->opposite) != NULL);
}

void class_doubt(failure_class *c, const literal *one)
{
    if (one->least >= LEAST_ROUNDED_THRESHOLD && !c->rounded[one->factor]) {
        c->rounded[one->factor] = true;
        c->sorties[one->factor][0] = 0;
    } else {
        c->unconfirmed[one->factor][one->least == -INFINITY] = true;
    }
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
    // A far position is mostly a size or an index in disguise, which a stride would move.
    const bool far =
        !of_call_face && about->kind == FACTOR_COUNT && face->least >= LEAST_ROUNDED_THRESHOLD;
    return (0.92 + 0.08 * strength) * (far ? 0.6 : 1) * (about->derived ? 0.8 : 1) *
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

static bool add_best_face(const study *s, failure_class *c, miss_list *inside, size_t least_sorties)
{
    literal best = {0};
    double best_worth = 0;
    for (size_t f = 0; f < s->call_count + s->element_count; f++) {
        literal face = {0};
        for (size_t side = 0; side < 2; side++) {
            double gain = 0;
            const bool offered =
                c->sorties[f][side] >= least_sorties && face_of(s, c, f, side, &face);
            const size_t count = offered ? inside->count : 0;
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

// Returns the weight of the near misses that are still inside.
static double induce(const study *s, failure_class *c, size_t least_sorties, bool with_hints)
{
    arena memory = {0};
    const miss_list all = near_misses(s, c, with_hints, &memory);
    miss_list inside = {arena_copy(&memory, all.each, all.count, sizeof(miss)), all.count};
    condition *holds = &c->holds;
    *holds = (condition){0};
    while (holds->count < MAX_LITERALS && add_best_face(s, c, &inside, least_sorties)) {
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

void class_induce(const study *s, failure_class *c)
{
    induce(s, c, 0, true);
}

bool class_take_hints(study *s, const failure_class *c)
{
    size_t passed = 0;
    size_t failed = 0;
    for (int marks = 0; marks < 2; marks++) {
        const size_t step = passed / MOST_HINTS + 1;
        size_t met = 0;
        for (record *r = s->records; r != NULL; r = r->next) {
            const bool hints = !r->shown->is_experiment && r->of_call != NULL &&
                               r->shown->judged.outcome == VERDICT_PASS &&
                               record_meets(s, &c->holds, r, NO_LITERAL);
            if (!marks) {
                passed += hints;
                failed += r->owner == c && !r->shown->is_experiment;
            } else if (hints && met++ % step == 0) {
                r->hints_to = c;
            }
        }
        if (passed < 2 || 4 * passed < failed) {
            return false;
        }
    }
    return true;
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
            induce(s, c, LEAST_SORTIES,
                   true); // so the rounds are as few as the faces that were tried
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

bool class_leaves_no_case(const study *s, const failure_class *c)
{
    size_t cases = 0;
    size_t open = 0;
    for (const record *r = s->records; r != NULL; r = r->next) {
        if (!r->shown->is_experiment) {
            cases++;
            open += r->owner == NULL && class_has_symptom(c, r->kind) && !class_covers(s, c, r) &&
                    !is_covered(s, r, c);
        }
    }
    return 200 * open <= cases;
}

bool class_absorb(const study *s, failure_class *c, record *failure, bool is_likely)
{
    // Differences of 1 in many other cases are a fault of their own, which must not move a bound.
    if (!class_has_symptom(c, failure->kind) ||
        ((c->symptoms & QX_BIT(failure->kind)) == 0 && !class_leaves_no_case(s, c))) {
        return false;
    }
    arena memory = {0};
    const failure_class *before = arena_copy(&memory, c, 1, sizeof *c);
    const miss_list misses = near_misses(s, c, false, &memory);
    const double inside = weight_inside(s, &c->holds, &misses, NO_LITERAL);
    class_widen(s, c, failure);
    const double now_inside = induce(s, c, 0, false);
    const bool fits = (now_inside <= inside + 2.5 && c->holds.count <= before->holds.count) ||
                      (is_likely && c->holds.count != 0);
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
