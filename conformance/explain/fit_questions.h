// Draws the questions that show an operation's arithmetic, stage by stage.
#ifndef EXPLAIN_FIT_QUESTIONS_H
#define EXPLAIN_FIT_QUESTIONS_H

#include "fit_search.h"

#define FIT_RANDOM_WORDS 64
#define FIT_MAX_MODELS 256

typedef struct fit_questioner {
    fit_search *search;
    qx_profile label;
    uint64_t seed;
    uint64_t words[FIT_RANDOM_WORDS];
    size_t words_drawn;
    bool has_models;
    size_t model_count;
    const qx_call
        *models[FIT_MAX_MODELS]; // small generated cases, of another seed than the check's
} fit_questioner;

// The size, in bits, of the sums that the nth opening question of FIT_SUMS reaches.
int fit_opening_reach(const fit_questioner *asker, size_t nth);

// The same for a question that may part rivals.
int fit_any_reach(fit_questioner *asker);

// A call that may be invalid; it has no inputs if there is nothing to draw from. Its sums reach
// about 2^reach in FIT_SUMS, and in FIT_MULTIPLIER it aims at the steps of the search's best
// arithmetic.
qx_call fit_draw_question(fit_questioner *asker, fit_stage stage, int reach, arena *memory);

// Products pass 2^FIT_SHORT_REACH only in this question of a weighted layer, which is up to 1 MB.
#define FIT_SHORT_REACH 25
qx_call fit_draw_long_sum(fit_questioner *asker, int reach, arena *memory);

#endif
