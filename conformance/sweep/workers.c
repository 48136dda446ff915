// Runs a sweep on threads in a child process, and watches it from outside.
#include <stdatomic.h>
#include <sys/mman.h>

#include "base/signal_cleanup.h"
#include "base/thread_pool.h"
#include "ref/mistakes.h"
#include "runner/ports.h"
#include "sweep/sweep.h"
#include "transports/child.h"

#define GLANCE_SECONDS 0.1

// One thread's results.
typedef struct lane {
    _Alignas(64) sweep_span busy; // empty between blocks
    sweep_outcome found;
} lane;

// Shared by the two processes. Only `done` is read while the child runs.
typedef struct ledger {
    atomic_size_t next_block;
    atomic_size_t done; // blocks
    bool finished;
    lane lanes[MAX_THREADS];
} ledger;

typedef struct shift {
    const sweeper *job;
    bool project_rules;
    ledger *shared;
    const qx_port *port; // in the child
} shift;

static size_t blocks_in(const shift *work, const sweep_span *span)
{
    return span->project_rule == work->project_rules
               ? (size_t)((span->count + SWEEP_BLOCK - 1) / SWEEP_BLOCK)
               : 0;
}

// Empty past the last.
static sweep_span nth_block(const shift *work, size_t index)
{
    const sweep_plan *plan = &work->job->plan;
    for (const sweep_span *span = plan->spans; span < plan->spans + plan->span_count; span++) {
        if (index < blocks_in(work, span)) {
            const uint64_t before = (uint64_t)index * SWEEP_BLOCK;
            const uint64_t left = span->count - before;
            return (sweep_span){span->first + before, left < SWEEP_BLOCK ? left : SWEEP_BLOCK,
                                span->project_rule};
        }
        index -= blocks_in(work, span);
    }
    return (sweep_span){0};
}

static void keep_if_low(sweep_outcome *found, const sweep_miss *miss)
{
    size_t place = found->miss_count;
    found->miss_count += place < SWEEP_MISSES;
    for (; place > 0 && found->misses[place - 1].input > miss->input; place--) {
        if (place < SWEEP_MISSES) {
            found->misses[place] = found->misses[place - 1];
        }
    }
    if (place < SWEEP_MISSES) {
        found->misses[place] = *miss;
    }
}

static uint64_t count_misses(lane *own, const qx_tensor *got, const void *wanted, qx_status status)
{
    uint64_t count = 0;
    for (size_t i = 0; i < own->busy.count; i++) {
        const int64_t want = qx_load_element(got->type, wanted, i);
        const int64_t have = qx_load_element(got->type, got->data, i);
        if ((status != QX_OK || want != have) && count++ < SWEEP_MISSES) {
            keep_if_low(&own->found,
                        &(sweep_miss){own->busy.first + i, want, have, status, own->busy});
        }
    }
    return count;
}

// So that an output which the port leaves alone is wrong. Both have room for whole groups.
static void poison(uint8_t *restrict outputs, const uint8_t *restrict wanted, size_t bytes)
{
    enum {
        GROUP = 64
    };
    for (size_t done = 0; done < bytes; done += GROUP) {
        for (size_t i = 0; i < GROUP; i++) {
            outputs[done + i] = (uint8_t)~wanted[done + i];
        }
    }
}

static void try_block(const qx_port *port, sweep_block *block, void *wanted, lane *own)
{
    sweep_block_load(block, own->busy.first, (size_t)own->busy.count);
    sweep_expect(block, wanted);
    const size_t bytes = qx_tensor_bytes(&block->output);
    poison(block->output.data, wanted, bytes);
    const qx_status status = port_compute(port, &block->call);
    if (status == QX_UNSUPPORTED) {
        return;
    }
    const bool same = status == QX_OK && memcmp(block->output.data, wanted, bytes) == 0;
    const uint64_t wrong = same ? 0 : count_misses(own, &block->output, wanted, status);
    own->found.failed += wrong;
    own->found.passed += own->busy.count - wrong;
}

static void take_blocks(void *user, size_t thread)
{
    const shift *work = user;
    ledger *shared = work->shared;
    lane *own = &shared->lanes[thread];
    arena memory = {0};
    sweep_block *block = sweep_block_new(work->job->plan.subject, &memory);
    void *wanted = arena_take(&memory, SWEEP_BLOCK, sizeof(int64_t));
    while ((own->busy = nth_block(work, atomic_fetch_add(&shared->next_block, 1))).count != 0) {
        try_block(work->port, block, wanted, own);
        atomic_fetch_add(&shared->done, 1);
    }
    arena_clear(&memory);
}

static bool open_port(const candidate *tested, builtin_port *opened, problem *trouble)
{
    if (tested->built_in) {
        return builtin_port_open(opened, tested->value, trouble);
    }
    if (tested->mistake != NULL) {
        opened->port = ref_wrong_port(tested->mistake);
        return true;
    }
    return load_port(tested->value, &opened->port, trouble) != NULL;
}

// A child_function. The pool starts after the port is open, so that a back end doesn't borrow it.
static void serve(const void *user, int requests, int replies)
{
    (void)requests;
    (void)replies;
    shift work = *(const shift *)user;
    builtin_port opened = {0};
    problem trouble;
    if (!open_port(work.job->tested, &opened, &trouble)) {
        fprintf(stderr, "%s\n", trouble.text);
        return;
    }
    work.port = &opened.port;
    // Where there are no threads to be had, one does it all.
    (void)thread_pool_start(opened.port.thread_safe ? work.job->threads : 1, &trouble);
    const size_t threads = thread_pool_size();
    thread_pool_for(NULL, take_blocks, &work, threads < MAX_THREADS ? threads : MAX_THREADS);
    work.shared->finished = true;
}

static verdict watch(const shift *work, child *far, uint64_t total)
{
    size_t done = 0;
    double deadline = child_clock() + work->job->timeout_seconds;
    const uint8_t *bytes = NULL;
    size_t count = 0;
    while (child_receive(far, child_clock() + GLANCE_SECONDS, &bytes, &count) != CHILD_GONE) {
        const size_t now = atomic_load(&work->shared->done);
        if (now != done) {
            done = now;
            deadline = child_clock() + work->job->timeout_seconds;
        } else if (child_clock() > deadline) {
            return VERDICT_TIMEOUT;
        }
        progress_bar(work->job->meter, work->project_rules ? "project rules" : "sweeping",
                     (double)done * SWEEP_BLOCK, (double)total);
    }
    return work->shared->finished ? VERDICT_PASS : VERDICT_CRASH;
}

static void gather(const ledger *shared, sweep_outcome *all, arena *memory)
{
    uint64_t low = UINT64_MAX;
    uint64_t end = 0;
    for (const lane *each = shared->lanes; each < shared->lanes + MAX_THREADS; each++) {
        all->passed += each->found.passed;
        all->failed += each->found.failed + each->busy.count;
        for (size_t i = 0; i < each->found.miss_count; i++) {
            keep_if_low(all, &each->found.misses[i]);
        }
        if (each->busy.count != 0) {
            const uint64_t beyond = each->busy.first + each->busy.count;
            low = each->busy.first < low ? each->busy.first : low;
            end = beyond > end ? beyond : end;
        }
    }
    if (end != 0) {
        all->detail = arena_print(memory, "%s, within --range 0x%llx:0x%llx", all->detail,
                                  (unsigned long long)low, (unsigned long long)end - 1);
    } else if (all->transport_status != VERDICT_PASS) {
        all->failed = all->total - all->passed;
    }
}

static void supervise(const shift *work, sweep_outcome *all, arena *memory)
{
    problem trouble;
    child *far = child_of_function(serve, work, &trouble);
    if (far == NULL) {
        all->transport_status = VERDICT_HARNESS_ERROR;
        all->detail = arena_print(memory, "%s", trouble.text);
        return;
    }
    all->transport_status = watch(work, far, all->total);
    progress_erase(work->job->meter);
    if (all->transport_status == VERDICT_CRASH) {
        all->detail = arena_print(memory, "the port %s", child_ending(far, memory));
    } else if (all->transport_status == VERDICT_TIMEOUT) {
        all->detail = arena_print(memory, "no answer within %.3g s", work->job->timeout_seconds);
    }
    all->log = child_take_log(far, memory);
    child_stop(far, 0);
}

sweep_outcome sweep_run(const sweeper *job, bool project_rules, arena *memory)
{
    sweep_outcome all = {0};
    for (size_t i = 0; i < job->plan.span_count; i++) {
        all.total +=
            job->plan.spans[i].project_rule == project_rules ? job->plan.spans[i].count : 0;
    }
    if (all.total == 0) {
        return all;
    }
    ledger *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) {
        exit_out_of_memory();
    }
    supervise(&(shift){job, project_rules, shared, NULL}, &all, memory);
    gather(shared, &all, memory);
    munmap(shared, sizeof *shared);
    return all;
}
