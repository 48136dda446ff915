// Under a memory limit a command works, or says that memory ran out and leaves nothing behind.
#include "command.h"

// One product of 4 x 1024 x 256 terms, which is large enough for OpenBLAS.
#define LARGE_LAYER                                                                                \
    "{\"format\":1,\"id\":\"large\",\"op\":\"fully_connected\",\"inputs\":[{\"type\":\"i8\","      \
    "\"shape\":[4,1024],\"scale\":[0.05],\"zero_point\":[-3]},{\"type\":\"i8\",\"shape\":"         \
    "[256,1024],\"scale\":[0.002]}],\"outputs\":[{\"type\":\"i8\",\"shape\":[4,256],"              \
    "\"scale\":[0.1]}]}\n"

static void prepare(void)
{
    enter_scratch();
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    cr_skip_test("a sanitizer's shadow memory is beyond any limit");
#endif
    write_text("like.jsonl", LARGE_LAYER);
    expect_success("qx gen --like like.jsonl --suite smoke -o all.jsonl && "
                   "head -1 all.jsonl >one.jsonl");
}

TestSuite(memory_limits, .init = prepare, .fini = leave_scratch);

#define NOT_LOADED 127

// Raises the limit from where the program can't even be loaded until the command works.
static void expect_clean_until_it_works(const char *command)
{
    size_t refusals = 0;
    for (size_t kib = 6000; kib < 2000000; kib += kib / 12) {
        const outcome result =
            shell("rm -rf to; mkdir to; ulimit -v %zu; exec timeout 60 %s", kib, command);
        if (result.status == 0) {
            cr_expect_gt(refusals, 0, "%s never ran out", command);
            return;
        }
        if (result.status != NOT_LOADED || refusals != 0) {
            refusals++;
            cr_assert_eq(result.status, 2, "%s in %zu KiB: status %d: %s%s", command, kib,
                         result.status, result.out, result.err);
            cr_expect(strstr(result.err, "out of memory") != NULL ||
                          strstr(result.err, "failed to map") != NULL, // the loader, of a port
                      "%s in %zu KiB: %s", command, kib, result.err);
            cr_expect_str_empty(expect_success("ls -A to"), "%s in %zu KiB", command, kib);
        }
    }
    cr_expect_fail("%s never worked", command);
}

Test(memory_limits, running_out_is_said_and_leaves_nothing)
{
    expect_clean_until_it_works("qx verify one.jsonl --json to/json --html to/page");
    expect_clean_until_it_works("qx gen --like like.jsonl --suite smoke -o to/vectors");
    expect_clean_until_it_works("qx export one.jsonl --format hex -o to/folder");
    expect_clean_until_it_works(BUILD_DIR "/bench/qx-bench --filter gemm/36x --save to/run");
}

Test(memory_limits, no_port_is_blamed)
{
    expect_clean_until_it_works("qx verify one.jsonl --port " BUILD_DIR
                                "/conformance/tests/libmistaken-port.so");
    expect_clean_until_it_works("qx sweep --scale 0.05 --range 0x3f000000:0x3f00ffff");
}

Test(memory_limits, threads_that_cannot_start_are_not_waited_for)
{
    if (shell("qx verify one.jsonl --threads 2").status != 0) {
        cr_skip_test("this build has no threads");
    }
    expect_clean_until_it_works("qx verify one.jsonl --threads 6");
}

// Its library takes some 40 MiB and its buffer 128, so these limits lie around each of its steps.
Test(memory_limits, the_reference_gives_the_same_with_and_without_room_for_openblas)
{
    for (size_t kib = 50000; kib <= 750000; kib += 100000) {
        const outcome result =
            shell("ulimit -v %zu; timeout 60 qx gen --like like.jsonl --suite smoke -o again && "
                  "cmp again all.jsonl",
                  kib);
        cr_expect_eq(result.status, 0, "in %zu KiB: %s", kib, result.err);
    }
}

// The port reports on its parent, once that has computed the large layer.
Test(memory_limits, openblas_comes_only_for_large_layers_and_starts_no_threads)
{
#define SPY                                                                                        \
    " --exec 'read -r line; { grep -c openblas /proc/$PPID/maps; grep Threads /proc/$PPID/status;" \
    " } >seen'"
    (void)shell("qx verify --suite smoke --op rescale" SPY);
    cr_expect_str_eq(read_file("seen", NULL), "0\nThreads:\t1\n");
    (void)shell("OPENBLAS_NUM_THREADS=2 qx verify one.jsonl --port ref" SPY);
    expect_contains(read_file("seen", NULL), "\nThreads:\t1\n");
    if (shell("grep -q REF_HAVE_OPENBLAS " BUILD_DIR "/compile_commands.json").status == 0) {
        cr_expect_neq(read_file("seen", NULL)[0], '0');
    }
}
