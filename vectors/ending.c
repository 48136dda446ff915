// Tidies up when the program ends.
#include "vectors/ending.h"

#include <pthread.h>
#include <stdlib.h>

#define MAX_TIDIERS 4

static void (*tidiers[MAX_TIDIERS])(void);
static volatile sig_atomic_t tidier_count;
static pthread_t arranger;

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
    // Other threads, such as OpenBLAS's, get the signal while the arranger postpones it.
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

void ending_arrange(void (*tidy)(void))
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

sigset_t ending_postpone(void)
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

void ending_forget(void)
{
    tidier_count = 0;
}
