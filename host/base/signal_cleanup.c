// Tidies up when the program ends.
#include "base/signal_cleanup.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define MAX_TIDIERS 4
#define EXIT_NO_MEMORY 2
#define RESERVE_BYTES ((size_t)512 << 10)

static void (*tidiers[MAX_TIDIERS])(void);
static volatile sig_atomic_t tidier_count;
static pthread_t arranger;

static void *reserve;                // for the exit handlers, once memory has run out
static volatile bool *child_ran_out; // shared with child processes
static bool is_child;

static const int ending_signals[] = {SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM};
#define ENDING_SIGNAL_COUNT (sizeof ending_signals / sizeof ending_signals[0])

static void tidy_all(void)
{
    for (int i = 0; i < tidier_count; i++) {
        tidiers[i]();
    }
}

static void end_on_signal(int number)
{
    // Other threads, such as the pool's, get the signal while the arranger postpones it.
    if (tidier_count != 0 && !pthread_equal(pthread_self(), arranger)) {
        pthread_kill(arranger, number);
        return;
    }
    tidy_all();
    signal(number, SIG_DFL);
    raise(number);
}

static void catch_endings(void)
{
    atexit(tidy_all);
    for (size_t i = 0; i < ENDING_SIGNAL_COUNT; i++) {
        struct sigaction action;
        // A signal that is ignored, as under nohup, stays so.
        if (sigaction(ending_signals[i], NULL, &action) == 0 && action.sa_handler == SIG_DFL) {
            action.sa_handler = end_on_signal;
            sigaction(ending_signals[i], &action, NULL);
        }
    }
}

void signal_cleanup_arrange(void (*tidy)(void))
{
    for (int i = 0; i < tidier_count; i++) {
        if (tidiers[i] == tidy) {
            return;
        }
    }
    if (tidier_count == MAX_TIDIERS) {
        abort();
    }
    arranger = pthread_self();
    tidiers[tidier_count] = tidy;
    if (++tidier_count == 1) {
        catch_endings();
    }
}

sigset_t signal_cleanup_postpone(void)
{
    sigset_t blocked;
    sigset_t before;
    sigemptyset(&blocked);
    for (size_t i = 0; i < ENDING_SIGNAL_COUNT; i++) {
        sigaddset(&blocked, ending_signals[i]);
    }
    sigprocmask(SIG_BLOCK, &blocked, &before);
    return before;
}

void signal_cleanup_forget(void)
{
    tidier_count = 0;
    is_child = true;
}

void prepare_for_no_memory(void)
{
    reserve = malloc(RESERVE_BYTES);
    void *shared =
        mmap(NULL, sizeof(bool), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (reserve == NULL || shared == MAP_FAILED) {
        exit_out_of_memory();
    }
    child_ran_out = shared;
}

void exit_out_of_memory(void)
{
    static atomic_flag said = ATOMIC_FLAG_INIT;
    if (is_child && child_ran_out != NULL) {
        *child_ran_out = true;
        _exit(EXIT_NO_MEMORY);
    }
    if (atomic_flag_test_and_set(&said)) { // an exit handler or another thread ran out too
        tidy_all();
        _exit(EXIT_NO_MEMORY);
    }
    fflush(stdout);
    fputs("qx: out of memory\n", stderr);
    free(reserve);
    exit(EXIT_NO_MEMORY);
}

void exit_if_child_ran_out(void)
{
    if (child_ran_out != NULL && *child_ran_out) {
        exit_out_of_memory();
    }
}
