// The study of one operation's failures: their records, and the classes that they fall into.
#ifndef EXPLAIN_STUDY_H
#define EXPLAIN_STUDY_H

#include "drafts.h"
#include "explain/classes.h"
#include "factors.h"

// An exhibit with its factors. An element's are a row of study.element_count.
typedef struct record {
    const exhibit *shown;
    symptom kind;
    symptom shows; // its kind, were no tensor of it empty
    bool refilled; // it has been asked again with elements in its empty inputs
    const float *of_call;
    const float *wrong; // some of the elements that differ
    const float *right; // and some of those that don't
    size_t wrong_count;
    size_t right_count;
    float *least; // of each factor over the elements that differ
    float *most;
    bool deepened;                // so those two are of all such elements, and not of a sample
    const struct record *control; // NULL, or a failure that this differs from in one thing
    struct failure_class *owner;
    const struct failure_class *hints_to; // whose condition it meets, though it passes
    bool mixed; // several classes share its wrong elements, so it bounds none
    struct record *next;
} record;

// A factor is at least `least` and at most `most`. Those of elements are numbered after the call's.
typedef struct literal {
    size_t factor;
    float least;
    float most;
} literal;

#define MAX_LITERALS 9
#define MOST_REFUSALS 16
#define LEAST_SORTIES 12

// All literals hold in every failure of a class.
typedef struct condition {
    size_t count;
    literal each[MAX_LITERALS];
} condition;

typedef struct failure_class {
    uint32_t symptoms;            // QX_BIT of each
    float least[2 * MAX_FACTORS]; // over its failures; NAN where a factor doesn't apply to all
    float most[2 * MAX_FACTORS];
    bool unconfirmed[2 * MAX_FACTORS][2]; // a lower or an upper bound that experiments left open
    bool rounded[2 * MAX_FACTORS];        // a lower bound that is taken down to a power of two
    uint8_t sorties[2 * MAX_FACTORS][2];  // questions asked beyond each
    uint8_t retreats[2 * MAX_FACTORS][2]; // how often a pair has moved each
    size_t refusals;                      // to take a failure in, during one challenge
    condition holds;
    bool challenged; // since its condition last changed
    const record *shrunk;
    const record *home; // a small failure that other data repeats, or NULL
    filling home_filling;
    bool home_is_reliable;
    located_step step;
    struct failure_class *next;
} failure_class;

typedef struct study {
    experimenter *lab;
    scope about;
    qx_op op;
    uint32_t named; // profiles whose mismatches are explained, and so count as no symptom
    factor *factors;
    size_t call_count;
    size_t element_count;
    record *records;         // the newest first
    const exhibit *heads[2]; // of the evidence's two lists, when they were last read
    const exhibit *seconds[2];
    bool on_rules; // the failure at hand rests on a project rule, so experiments may too
    failure_class *classes;
    size_t share; // of the budget, for one class
    gen_random random;
    arena memory;
    arena *kept_memory; // for what outlives the study
} study;

// These hardly depend on the data, and each costs the port a restart.
static inline bool is_costly(symptom kind)
{
    return kind == SYMPTOM_CRASH || kind == SYMPTOM_HANG;
}

// records.c

void study_open(study *s);
void study_take_new_evidence(study *s);

// NULL if the port gave no verdict. `scratch` may be cleared afterwards.
record *study_ask(study *s, const qx_call *call, arena *scratch);

// Widens least and most to all wrong elements; for values of the trace, to `most_traced` of them.
void record_deepen(const study *s, record *failure, size_t most_traced);

// conditions.c

#define NO_LITERAL SIZE_MAX

static inline bool literal_holds(const literal *one, float value)
{
    return value >= one->least && value <= one->most;
}

// The literals about the call, and those about one element, but for the one that is left out.
bool call_meets(const study *s, const condition *c, const record *r, size_t left_out);
bool row_meets(const study *s, const condition *c, const float *row, size_t left_out);
size_t rows_meeting(const study *s, const condition *c, const float *rows, size_t count,
                    size_t left_out);

// Whether the call's literals hold, and the others in some element; leaving one out if it is given.
bool record_meets(const study *s, const condition *c, const record *r, size_t left_out);

// Whether the failure has the class's symptom, and the condition holds in all its wrong elements.
bool class_covers(const study *s, const failure_class *c, const record *failure);

bool class_has_symptom(const failure_class *c, symptom kind);

// Whether some class other than `but` covers it; or is about values, and has its condition met. A
// class without a condition doesn't count, or it would take every answer that refutes another's.
bool is_covered(const study *s, const record *failure, const failure_class *but);
bool other_class_meets(const study *s, const record *failure, const failure_class *but);

// Whether another class accounts for the failure, or for some of its wrong elements.
static inline bool may_be_anothers(const study *s, const record *failure, const failure_class *c)
{
    return is_covered(s, failure, c) ||
           (failure->kind == SYMPTOM_WRONG_VALUES && other_class_meets(s, failure, c));
}

// Whether each wrong element is under the condition of one class or another; then the first such.
failure_class *classes_share(const study *s, const record *failure);

// The same of all its wrong elements, and not only of the sample.
bool classes_share_all(const study *s, const record *failure);

void class_widen(const study *s, failure_class *c, const record *failure);

// induction.c and support.c

// Whether it differs from one of the class's failures in one thing, and doesn't fail like it.
bool is_near_miss(const failure_class *c, const record *r);

// Chooses the fewest bounds of the class that leave out its near misses.
void class_induce(const study *s, failure_class *c);

// If many cases pass though they meet the condition, it lacks a literal. They then suggest which,
// but confirm none. False if there are few.
bool class_take_hints(study *s, const failure_class *c);

// Chooses again, from bounds that are confirmed and have survived their sorties. A condition of
// such bounds stays as it is.
void class_settle(const study *s, failure_class *c);

// How far the answers confirm that failures end at a literal: 1 or more is enough to say so.
double literal_support(const study *s, const failure_class *c, size_t index);

static inline bool is_rounded(const failure_class *c, const literal *one)
{
    return c->rounded[one->factor] && one->least >= 1;
}

bool is_refuted(const failure_class *c, const literal *one);

// Gives the literal up. A large threshold first gets another chance, at the power of two below it:
// a product of sizes can't be set to every number, and large calls are too dear to bisect.
void class_doubt(failure_class *c, const literal *one);

// Whether hardly a case with its symptom is outside all classes, so that no other fault is in
// sight.
bool class_leaves_no_case(const study *s, const failure_class *c);

// Takes the failure in if the condition still parts the class from its near misses; one that
// `is_likely` of the class, if any condition remains.
bool class_absorb(const study *s, failure_class *c, record *failure, bool is_likely);

// condition_words.c

void say_condition(const study *s, const condition *c, patterns *said, arena *memory);

// minimize.c, challenge.c and twins.c

bool record_can_be_varied(const record *r);

// An empty input may be beside the point. Asks once with elements in it, and is true if that fails.
bool fails_when_refilled(study *s, record *seed);

// The simplest call that still has the seed's symptom, outside the classes that are known.
record *minimize(study *s, record *seed);

// Finds the class's home, and turns each knob there.
void explore(study *s, failure_class *c, const record *seed);

// Asks on both sides of each literal, and looks for failures beyond it.
void challenge(study *s, failure_class *c);

void find_twin(study *s, const failure_class *c, explained_class *told, arena *memory);

#endif
