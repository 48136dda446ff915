// The process that ends a port and all that it started.
#include "keeper.h"

#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

// False if none could be killed.
static bool kill_children(void)
{
    FILE *list = fopen("/proc/thread-self/children", "r");
    if (list == NULL) {
        return false;
    }
    bool killed = false;
    char word[16];
    while (fscanf(list, "%15s", word) == 1) {
        const pid_t each = (pid_t)strtol(word, NULL, 10);
        killed |= each > 0 && kill(each, SIGKILL) == 0;
    }
    fclose(list);
    return killed;
}

// False if the keeper is told to stop first. Orphans that end meanwhile are reaped.
static bool await_port(pid_t port, int *status)
{
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGCHLD);
    sigaddset(&awaited, SIGTERM);
    while (sigwaitinfo(&awaited, NULL) != SIGTERM) {
        for (pid_t ended = 0; (ended = waitpid(-1, status, WNOHANG)) > 0;) {
            if (ended == port) {
                return true;
            }
        }
    }
    return false;
}

static _Noreturn void end_like(int status)
{
    if (WIFSIGNALED(status)) {
        prctl(PR_SET_DUMPABLE, 0); // the core that matters is the port's
        sigset_t fatal;
        sigemptyset(&fatal);
        sigaddset(&fatal, WTERMSIG(status));
        signal(WTERMSIG(status), SIG_DFL);
        kill(getpid(), WTERMSIG(status));
        sigprocmask(SIG_UNBLOCK, &fatal, NULL);
    }
    _exit(WEXITSTATUS(status));
}

static _Noreturn void keep(pid_t port)
{
    prctl(PR_SET_NAME, "port-keeper"); // so that `killall -9 qx` leaves it to do its work
    closefrom(0);
    int status = 0;
    const bool ended = await_port(port, &status);
    // A dead child's children become the keeper's, even those in another group or session.
    while (kill_children() && wait(NULL) > 0) {
    }
    if (!ended) {
        kill(0, SIGKILL);
    }
    end_like(status);
}

void keeper_fork(pid_t runner)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != runner) {
        _exit(EXIT_FAILURE); // it ended too early for that signal
    }
    const pid_t port = fork();
    if (port < 0) {
        perror("can't start a process");
        _exit(EXIT_FAILURE);
    }
    if (port > 0) {
        keep(port);
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_SETMASK, &before, NULL);
}
