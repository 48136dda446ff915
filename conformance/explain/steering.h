// Turns a draft's knobs so that it meets a condition, or all of it but one literal.
#ifndef EXPLAIN_STEERING_H
#define EXPLAIN_STEERING_H

#include "study.h"

#define SMALL_WORK 6000.0 // see call_work

// A change of one knob.
typedef struct turn {
    draft to;
    knob turned;
    int64_t value;
} turn;

typedef enum goal {
    AT_THRESHOLD,
    JUST_OUTSIDE,
    NEXT_OUTSIDE, // whatever becomes of the other literals
    ANYWHERE_OUTSIDE,
    ALONE_OUTSIDE, // with the fewest other factors changed, since any of them may be the true cause
} goal;

// Whether a shape, a type or an attribute sets the literal.
bool can_steer(const study *s, const literal *one);

// Finds one knob's turn that takes a literal's factor where `aim` says; a count `beyond` its
// threshold.
bool steer(study *s, const condition *c, size_t index, const draft *from, goal aim, double beyond,
           turn *best);

// Turns some knobs, and stays inside the condition. If it is to stay `outside` one literal, it
// turns only knobs of that literal's kind: a size or a type that has changed may need others to fit
// it.
void wander(study *s, const condition *c, draft *d, size_t turns, size_t outside);

// Draws many sizes afresh, and small, under the same terms as wander(). A fault may hang on a
// relation among several sizes, which turning one or two of them only ever breaks.
void scramble(study *s, const condition *c, draft *d, size_t outside);

// A threshold on one size may really be on its product with the next, which so has to be kept.
void make_up_for(study *s, const condition *c, size_t index, turn *moved);

// Thresholds on two sizes may stand for a relation between them, which only holds again beyond
// both. So the sizes that were equal to the turned one follow it, or other thresholds are crossed
// too.
void move_together(study *s, const condition *c, size_t index, turn *moved);

// For the same reason, a bound on an element's place may only give way if equal sizes grow
// together.
void grow_equals(study *s, draft *d);

// Doubles the size whose turn it is up to so many times, while the draft meets the condition.
void grow_a_size(const study *s, const condition *c, draft *d, size_t round, size_t doublings);

#endif
