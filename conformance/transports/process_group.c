// Starts, watches and kills process groups.
#include "process_group.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/signal_cleanup.h"
#include "keeper.h"

enum {
    INPUT,
    OUTPUT,
    LOG,
    PIPE_COUNT
};
enum {
    REQUESTS = 3,
    REPLIES,
    FIRST_SPARE_DESCRIPTOR
};
enum {
    SHELL_CANT_RUN = 126,
    SHELL_CANT_FIND = 127,
    SHELL_SIGNAL_BASE = 128
};

// Its ends are clear of the numbers that the child gives them, even if a standard stream is closed.
static bool open_pipe(int *reading, int *writing)
{
    int ends[2];
    if (pipe(ends) != 0) {
        return false;
    }
    *reading = fcntl(ends[0], F_DUPFD_CLOEXEC, FIRST_SPARE_DESCRIPTOR);
    *writing = fcntl(ends[1], F_DUPFD_CLOEXEC, FIRST_SPARE_DESCRIPTOR);
    close(ends[0]);
    close(ends[1]);
    return *reading >= 0 && *writing >= 0;
}

static void close_pipes(const int ends[PIPE_COUNT])
{
    for (size_t i = 0; i < PIPE_COUNT; i++) {
        if (ends[i] >= 0) {
            close(ends[i]);
        }
    }
}

static _Noreturn void run_command(const char *command, const int ends[PIPE_COUNT])
{
    dup2(ends[INPUT], STDIN_FILENO);
    dup2(ends[OUTPUT], STDOUT_FILENO);
    execl("/bin/sh", "sh", "-c", "--", command, (char *)NULL);
    perror("/bin/sh");
    _exit(SHELL_CANT_RUN);
}

static void leave_at_once(int status, void *unused)
{
    (void)unused;
    _exit(status);
}

static _Noreturn void run_function(child_function serve, const void *user,
                                   const int ends[PIPE_COUNT])
{
    const int nothing = open("/dev/null", O_RDONLY);
    if (nothing >= 0) {
        dup2(nothing, STDIN_FILENO);
    }
    dup2(ends[LOG], STDOUT_FILENO);
    dup2(ends[INPUT], REQUESTS);
    dup2(ends[OUTPUT], REPLIES);
    closefrom(FIRST_SPARE_DESCRIPTOR);
    setvbuf(stdout, NULL, _IONBF, 0); // so that the last words before a crash arrive
    on_exit(leave_at_once, NULL);     // the newest handler runs first, so the parent's never do
    serve(user, REQUESTS, REPLIES);
    _exit(0);
}

static _Noreturn void lead_group(child_function serve, const void *user, const int ends[PIPE_COUNT],
                                 const sigset_t *mask, pid_t runner)
{
    setpgid(0, 0);
    signal_cleanup_forget();
    dup2(ends[LOG], STDERR_FILENO);
    keeper_fork(runner);
    sigprocmask(SIG_SETMASK, mask, NULL);
    if (serve == NULL) {
        run_command(user, ends);
    }
    run_function(serve, user, ends);
}

static bool fork_leader(process_group *group, child_function serve, const void *user,
                        const int ends[PIPE_COUNT])
{
    const pid_t runner = getpid();
    signal(SIGCHLD, SIG_DFL); // were it inherited as ignored, exit statuses would be lost
    fflush(NULL);
    const sigset_t before = signal_cleanup_postpone();
    group->leader = fork();
    if (group->leader == 0) {
        lead_group(serve, user, ends, &before, runner);
    }
    if (group->leader > 0) {
        setpgid(group->leader, group->leader); // whichever of the two runs first
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    return group->leader > 0;
}

bool group_start(process_group *group, child_function serve, const void *user, group_pipes *ends)
{
    int ours[PIPE_COUNT] = {-1, -1, -1};
    int theirs[PIPE_COUNT] = {-1, -1, -1};
    const bool started =
        open_pipe(&theirs[INPUT], &ours[INPUT]) && open_pipe(&ours[OUTPUT], &theirs[OUTPUT]) &&
        open_pipe(&ours[LOG], &theirs[LOG]) && fork_leader(group, serve, user, theirs);
    const int cause = errno;
    close_pipes(theirs);
    if (!started) {
        close_pipes(ours);
    }
    *ends = (group_pipes){ours[INPUT], ours[OUTPUT], ours[LOG]};
    errno = cause;
    return started;
}

// The leader is left unreaped, so that its number can't pass to a stranger before group_kill.
static siginfo_t peek_at_leader(const process_group *group)
{
    siginfo_t state = {0};
    waitid(P_PID, (id_t)group->leader, &state, WEXITED | WNOHANG | WNOWAIT);
    return state;
}

bool group_leader_ended(const process_group *group)
{
    return peek_at_leader(group).si_pid != 0;
}

static const char *signal_in_words(int number, arena *memory)
{
    static const char *const names[] = {
        [SIGABRT] = "SIGABRT", [SIGALRM] = "SIGALRM", [SIGBUS] = "SIGBUS",   [SIGFPE] = "SIGFPE",
        [SIGHUP] = "SIGHUP",   [SIGILL] = "SIGILL",   [SIGINT] = "SIGINT",   [SIGKILL] = "SIGKILL",
        [SIGPIPE] = "SIGPIPE", [SIGQUIT] = "SIGQUIT", [SIGSEGV] = "SIGSEGV", [SIGSYS] = "SIGSYS",
        [SIGTERM] = "SIGTERM", [SIGTRAP] = "SIGTRAP",
    };
    if ((size_t)number < sizeof names / sizeof names[0] && names[number] != NULL) {
        return arena_print(memory, "%s (%s)", names[number], strsignal(number));
    }
    return arena_print(memory, "signal %d (%s)", number, strsignal(number));
}

const char *group_leader_ending(const process_group *group, arena *memory)
{
    const siginfo_t state = peek_at_leader(group);
    const int status = state.si_status;
    exit_if_child_ran_out();
    if (state.si_pid == 0) {
        return NULL;
    }
    if (state.si_code != CLD_EXITED) {
        return arena_print(memory, "was killed by %s", signal_in_words(status, memory));
    }
    const char *meaning = status == SHELL_CANT_FIND  ? "a command that isn't found"
                          : status == SHELL_CANT_RUN ? "a command that can't be run"
                                                     : NULL;
    if (status > SHELL_SIGNAL_BASE && status < SHELL_SIGNAL_BASE + SIGRTMIN) {
        meaning = signal_in_words(status - SHELL_SIGNAL_BASE, memory);
    }
    if (meaning == NULL) {
        return arena_print(memory, "exited with status %d", status);
    }
    return arena_print(memory, "exited with status %d, a shell's sign of %s", status, meaning);
}

void group_kill(process_group *group)
{
    kill(group->leader, SIGTERM);
    kill(group->leader, SIGCONT);
    siginfo_t state;
    while (waitid(P_PID, (id_t)group->leader, &state, WEXITED | WNOWAIT) < 0 && errno == EINTR) {
    }
    kill(-group->leader, SIGKILL); // what is left if the keeper was killed
    waitpid(group->leader, NULL, 0);
}
