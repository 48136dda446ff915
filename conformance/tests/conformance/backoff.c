// What a port that hangs costs over a large suite, counted without the waiting.
#include "transports/backoff.h"

#include <criterion/criterion.h>

#define FAMILIES 8
#define CASES 20 // of a family in one profile

typedef struct costs {
    size_t timeouts;
    size_t declined;
    size_t ops_tried;
} costs;

// The port fails thus on every case of the first `profiles` profiles, and declines the others.
static costs run_suite(verdict failure, size_t profiles)
{
    backoff record = {0};
    costs paid = {0};
    for (qx_op op = 0; op < QX_OP_COUNT; op++) {
        arena memory = {0};
        bool tried = false;
        for (size_t i = 0; i < (size_t)FAMILIES * QX_PROFILE_COUNT * CASES; i++) {
            const vector_case vector = {
                .id = arena_print(&memory, "%d/%zu/%zu", (int)op, i / CASES / QX_PROFILE_COUNT, i),
                .call = {.op = op, .profile = (qx_profile)(i / CASES % QX_PROFILE_COUNT)},
            };
            answer instead;
            if (!backoff_admits(&record, &vector, &instead, &memory)) {
                cr_assert_neq(instead.transport_status, VERDICT_PASS);
            } else if ((size_t)vector.call.profile < profiles) {
                backoff_note_failure(&record, &vector, &(answer){.transport_status = failure},
                                     failure == VERDICT_TIMEOUT);
                paid.timeouts += failure == VERDICT_TIMEOUT;
                tried = true;
            } else {
                backoff_note_answer(&record, &(answer){.found.status = QX_UNSUPPORTED});
                paid.declined++;
            }
        }
        paid.ops_tried += tried;
        arena_clear(&memory);
    }
    return paid;
}

Test(backoff, a_port_that_always_hangs_costs_few_timeouts)
{
    cr_expect_leq(run_suite(VERDICT_TIMEOUT, QX_PROFILE_COUNT).timeouts, 22);
}

Test(backoff, declining_other_profiles_buys_no_more_timeouts)
{
    const costs paid = run_suite(VERDICT_TIMEOUT, 1);
    cr_expect_leq(paid.timeouts, 22);
    cr_expect_eq(paid.declined, (size_t)QX_OP_COUNT * FAMILIES * (QX_PROFILE_COUNT - 1) * CASES);
}

Test(backoff, a_port_that_crashes_is_tried_on_every_operation)
{
    cr_expect_eq(run_suite(VERDICT_CRASH, QX_PROFILE_COUNT).ops_tried, QX_OP_COUNT);
}
