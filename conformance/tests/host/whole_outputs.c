// Whatever a command writes appears whole or not at all.
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for F_NOTIFY
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/arena.h"
#include "command.h"
#include "core/names.h"
#include "models.h"

#define FEW " --suite smoke --op quantize "
#define BEFORE "{\"format\":1,\"succeeded\":false}" // which a report may replace too

// Each writes more than 1 KiB into the folder "to", which has the files "old" and "old.csv".
static const char *const writers[] = {
    "qx gen" FEW "-o to/old",
    "qx eval few.jsonl -o to/old",
    "qx verify few.jsonl --json to/old --junit to/new",
    "qx verify few.jsonl --html to/old",
    "qx diff " SAMPLE " --against golden --html to/old",
    "qx identify --port wrong:ties-to-even --op quantize --op rescale --json to/old",
    "qx fuzz --port wrong:ties-to-even --cases 400 -o to/old",
    "qx export few.jsonl --format c -o to/old",
    "qx export few.jsonl --format jsonl -o to/old",
    "qx export --model " SAMPLE " --format hex -o to/new",
    "qx export --model " SAMPLE " --format raw -o to/new",
    "qx new-port to/new",
    "qx quantize reals.txt -o to/old --scale 1 --save-scales to/new",
    "qx quantize reals.txt -o to/old.csv",
    "qx quantize w.safetensors -o to/old --json to/new",
    "qx dequantize codes.npy --scale 1 -o to/old",
    "qx run " SAMPLE_MODEL " --input set.i8 -o to/old",
    "qx run " SAMPLE_MODEL " --input set.i8 -o to/old.csv",
    "qx run " SAMPLE " -o to/old --dump to/new/deeper",
    "qx run " SAMPLE " -o to/old --dump txt:to",
};

static void prepare(void)
{
    static const char header[] =
        "{\"w\":{\"dtype\":\"F32\",\"shape\":[32,32],\"data_offsets\":[0,4096]}}";
    enter_scratch();
    write_file("length", (uint8_t[8]){sizeof header - 1}, 8);
    write_text("header", header);
    expect_success("head -c 4096 /dev/zero | cat length header - >w.safetensors && qx run " SAMPLE
                   " --dump golden");
    expect_success("qx gen" FEW "-o few.jsonl && seq 2000 >reals.txt && "
                   "qx quantize reals.txt -o codes.npy && mkdir to && "
                   "for i in $(seq 120); do cat " SAMPLE_INPUT "; done >set.i8 && "
                   "echo '" BEFORE "' | tee to/old to/old.csv");
}

TestSuite(whole_outputs, .init = prepare, .fini = leave_scratch);

static void expect_untouched(const char *command)
{
    cr_expect_str_eq(shell("find to | sort && cat to/old to/old.csv").out,
                     "to\nto/old\nto/old.csv\n" BEFORE "\n" BEFORE "\n", "after %s", command);
}

Test(whole_outputs, a_full_disk_leaves_what_was_there)
{
    for (size_t i = 0; i < QX_COUNT_OF(writers); i++) {
        const outcome result = shell("ulimit -f 1; %s >/dev/null", writers[i]);
        cr_expect_eq(result.status, 2, "%s: status %d", writers[i], result.status);
        expect_contains(result.err, "can't write");
        expect_untouched(writers[i]);
    }
}

#ifdef F_NOTIFY
#define NO_NOTICES 77

// The kernel itself sends SIGINT at the first such event in the folder, and to the only thread,
// so no timing is involved.
static int status_if_interrupted(const char *command, int event)
{
    arena memory = {0};
    const char *line =
        arena_print(&memory, "PATH='" BUILD_DIR "/cli':$PATH; exec %s >/dev/null", command);
    const pid_t child = fork();
    if (child == 0) {
        signal(SIGINT, SIG_DFL);
        const int folder = open("to", O_RDONLY);
        if (fcntl(folder, F_SETSIG, SIGINT) == 0 && fcntl(folder, F_NOTIFY, event) == 0) {
            execl("/bin/sh", "sh", "-c", line, (char *)NULL);
        }
        _exit(NO_NOTICES);
    }
    arena_clear(&memory);
    int status = 0;
    cr_assert_eq(waitpid(child, &status, 0), child);
    return status;
}

static void expect_interrupted(const char *command, int event)
{
    const int status = status_if_interrupted(command, event);
    if (WIFEXITED(status) && WEXITSTATUS(status) == NO_NOTICES) {
        cr_skip_test("this system doesn't tell of changes to a folder");
    }
    cr_expect(WIFSIGNALED(status) && WTERMSIG(status) == SIGINT, "%s: status %#x", command, status);
    expect_untouched(command);
}

Test(whole_outputs, an_interrupt_leaves_what_was_there)
{
    for (size_t i = 0; i < QX_COUNT_OF(writers); i++) {
        expect_interrupted(writers[i], DN_CREATE);
        if (strstr(writers[i], "to/old") != NULL && strstr(writers[i], "--dump") == NULL) {
            expect_interrupted(writers[i], DN_MODIFY);
        }
    }
}
#endif
