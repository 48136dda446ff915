// Asks a port further questions, within a budget.
#include "explain/experiments.h"

#include <math.h>
#include <time.h>

#include "runner/session.h"

#define SHORT_TIMEOUT_SECONDS 0.15
#define BYTES_OF_A_LOCAL_QUESTION 32768
#define BYTES_OF_A_QUESTION 4096
#define BYTES_OF_A_SLOW_QUESTION 512

// A pipe's program has to start again after a crash, and a board to be reset.
typedef struct tariff {
    const char *option;
    size_t questions;
    size_t bytes; // that count as one more question
    size_t crash;
    size_t hang;
    double seconds;
} tariff;

static const tariff tariffs[] = {
    {"--recorded", 0, 1, 1, 1, 0},
    {"--serial", 1000, BYTES_OF_A_SLOW_QUESTION, 10, 100, 300},
    {"--firmware", 4000, BYTES_OF_A_QUESTION, 20, 400, 60},
    {"--exec", 16000, BYTES_OF_A_QUESTION, 20, 40, 16},
    {NULL, 60000, BYTES_OF_A_LOCAL_QUESTION, 4, 100, 60},
};

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static const tariff *tariff_of(const candidate *tested)
{
    const tariff *found = tariffs;
    while (found->option != NULL &&
           (tested->option == NULL || strcmp(found->option, tested->option) != 0)) {
        found++;
    }
    return found;
}

experimenter experimenter_of(candidate *tested, evidence *kept, size_t questions, progress *meter)
{
    const tariff *costs = tariff_of(tested);
    const bool chosen = questions != DEFAULT_QUESTIONS && costs->questions != 0;
    const size_t budget = chosen ? questions : costs->questions;
    return (experimenter){.tested = tested,
                          .kept = kept,
                          .meter = meter,
                          .restarts = true,
                          .budget = budget,
                          .limit = budget,
                          .deadline = seconds_now() + (chosen ? 1e9 : costs->seconds)};
}

bool can_experiment(const experimenter *lab)
{
    return lab->spent < lab->limit && seconds_now() < lab->deadline;
}

size_t experiments_limit(experimenter *lab, size_t questions)
{
    const size_t before = lab->limit;
    if (lab->spent < before && questions < before - lab->spent) {
        lab->limit = lab->spent + questions;
    }
    return before;
}

static answer ask(experimenter *lab, const vector_case *vector, arena *scratch)
{
    if (lab->meter != NULL) {
        progress_say(lab->meter, "explaining %s: question %zu", qx_op_name(vector->call.op),
                     lab->asked + 1);
    }
    const double start = seconds_now();
    lab->tested->insisted = true;
    lab->tested->short_timeout = lab->hurried ? SHORT_TIMEOUT_SECONDS + 2 * lab->slowest : 0;
    const answer given = lab->tested->ask(lab->tested, vector, scratch);
    lab->tested->insisted = false;
    lab->tested->short_timeout = 0;
    if (given.transport_status == VERDICT_PASS && !lab->restarts) {
        lab->slowest = fmax(lab->slowest, seconds_now() - start);
    }
    lab->restarts = given.transport_status != VERDICT_PASS;
    lab->asked++;

    const tariff *costs = tariff_of(lab->tested);
    const verdict status = given.transport_status;
    lab->spent += call_bytes(&vector->call) / costs->bytes +
                  (status == VERDICT_CRASH                                        ? costs->crash
                   : status == VERDICT_TIMEOUT || status == VERDICT_HARNESS_ERROR ? costs->hang
                                                                                  : 1);
    return given;
}

static const exhibit *run(experimenter *lab, const qx_call *call, bool on_rules, arena *scratch)
{
    if (!can_experiment(lab) || qx_check_description(call) != QX_OK) {
        return NULL;
    }
    vector_case vector = case_of_call(call, scratch);
    if (vector.error != QX_OK || (!on_rules && case_rests_on_project_rule(&vector))) {
        return NULL;
    }
    vector.id = arena_print(scratch, "experiment/%zu", lab->asked);
    if (!selection_takes(&(selection){.types = lab->types}, &vector)) {
        return NULL;
    }
    const answer given = ask(lab, &vector, scratch);
    const verdict outcome = judge(&vector, &given).outcome;
    if (outcome != VERDICT_PASS && outcome != VERDICT_MISMATCH && outcome != VERDICT_CRASH &&
        outcome != VERDICT_TIMEOUT) {
        return NULL;
    }
    exhibit *made = exhibit_of(&vector, &given, &lab->kept->memory);
    made->is_experiment = true;
    // Second in the list, so that a scope made earlier takes it in.
    const bool answered = given.transport_status == VERDICT_PASS;
    exhibit **place = &(answered ? lab->kept->of : lab->kept->unanswered)[call->op];
    place = *place != NULL ? &(*place)->next : place;
    made->next = *place;
    *place = made;
    return made;
}

const exhibit *experiment(experimenter *lab, const qx_call *call, arena *scratch)
{
    return run(lab, call, false, scratch);
}

const exhibit *experiment_on_rules(experimenter *lab, const qx_call *call, arena *scratch)
{
    return run(lab, call, true, scratch);
}
