// Output files appear whole and together, or not at all.
#include "base/output_file.h"

#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/signal_cleanup.h"
#include "command.h"

TestSuite(output_file, .init = enter_scratch, .fini = leave_scratch);

static problem trouble;

static void start(const char *path, const char *text)
{
    FILE *stream = output_open(path, &trouble);
    cr_assert_not_null(stream, "%s", trouble.text);
    fputs(text, stream);
}

Test(output_file, a_file_changes_only_on_commit_and_keeps_its_link_and_mode)
{
    expect_success("echo old >real && chmod 640 real && ln -s real link");
    start("link", "new");
    cr_expect_str_eq(read_file("real", NULL), "old\n");
    cr_expect_null(output_open("./real", &trouble));
    expect_contains(trouble.text, "two outputs");
    cr_assert(output_commit(&trouble));
    cr_expect_str_eq(expect_success("test -L link && cat real && stat -c %a real && ls -A"),
                     "new640\nlink\nreal\n");
}

Test(output_file, one_failed_write_keeps_every_file_away)
{
    struct rlimit before;
    cr_assert(getrlimit(RLIMIT_FSIZE, &before) == 0);
    signal(SIGXFSZ, SIG_IGN);
    start("small", "a");
    start("large", "more than four bytes");
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, before.rlim_max});
    const bool committed = output_commit(&trouble);
    setrlimit(RLIMIT_FSIZE, &before);
    cr_expect_not(committed);
    expect_contains(trouble.text, "large: can't write: File too large");
    cr_expect_str_empty(expect_success("ls -A"));
}

Test(output_file, an_interrupt_leaves_nothing)
{
    const pid_t child = fork();
    if (child == 0) {
        signal(SIGINT, SIG_DFL);
        _exit(output_open("a", &trouble) != NULL ? raise(SIGINT) : 1);
    }
    int status = 0;
    cr_assert_eq(waitpid(child, &status, 0), child);
    cr_expect(WIFSIGNALED(status) && WTERMSIG(status) == SIGINT);
    cr_expect_str_empty(expect_success("ls -A"));
}

static void *take_an_interrupt(void *unblocked)
{
    pthread_sigmask(SIG_SETMASK, unblocked, NULL);
    raise(SIGINT);
    return NULL;
}

Test(output_file, an_interrupt_is_postponed_even_if_another_thread_gets_it)
{
    const pid_t child = fork();
    if (child == 0) {
        signal(SIGINT, SIG_DFL);
        const bool opened = output_open("a", &trouble) != NULL;
        sigset_t before = signal_cleanup_postpone();
        pthread_t other;
        if (opened && pthread_create(&other, NULL, take_an_interrupt, &before) == 0 &&
            pthread_join(other, NULL) == 0 && output_commit(&trouble)) {
            sigprocmask(SIG_SETMASK, &before, NULL);
        }
        _exit(1);
    }
    int status = 0;
    cr_assert_eq(waitpid(child, &status, 0), child);
    cr_expect(WIFSIGNALED(status) && WTERMSIG(status) == SIGINT);
    cr_expect_str_eq(expect_success("ls -A"), "a\n");
}

Test(output_file, a_file_found_to_be_an_input_after_it_was_opened_is_kept)
{
    write_text("shard", "mine");
    start("shard", "new");
    output_protect("./shard");
    cr_expect_not(output_commit(&trouble));
    expect_contains(trouble.text, "shard: is an input");
    cr_expect_null(output_open("shard", &trouble));
    cr_expect_str_eq(expect_success("cat shard && ls -A"), "mineshard\n");
}
