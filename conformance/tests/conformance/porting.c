// qx new-port, and the scripts that check the targets and the manual.
#include "command.h"

#define RUN_PAGE "python3 '" SOURCE_DIR "/conformance/tests/run_page.py' page.md \"$QX_FOLDER/qx\""
#define CROSS "python3 '" SOURCE_DIR "/conformance/cross/"

TestSuite(porting, .init = enter_scratch, .fini = leave_scratch);

Test(porting, a_new_port_goes_into_an_empty_folder_or_a_new_one)
{
    expect_success("mkdir empty && qx new-port empty && test -s empty/port.c");
    expect_success("qx new-port 'a b/' && diff -r empty 'a b'");
}

Test(porting, a_new_port_leaves_what_is_there_alone)
{
    expect_success("mkdir mine && echo kept >mine/.hidden");
    expect_refusal("qx new-port mine", "mine: can't write: the folder isn't empty");
    expect_refusal("qx new-port mine/.hidden", "Not a directory");
    expect_refusal("qx new-port ''", "needs a folder's name");
    cr_expect_str_eq(expect_success("ls -A mine; cat mine/.hidden"), ".hidden\nkept\n");
}

Test(porting, a_new_port_that_cannot_be_written_whole_leaves_nothing)
{
    expect_refusal("mkdir empty; ulimit -f 8; qx new-port empty", "port.c: can't write");
    expect_refusal("ulimit -f 8; qx new-port new", "port.c: can't write");
    cr_expect_str_eq(expect_success("find ."), ".\n./empty\n");
}

Test(porting, a_page_fails_on_other_output_or_another_status)
{
    write_text("page.md", "```console\n$ mkdir a && cd a\n$ basename $PWD; echo b\na\n...\n"
                          "$ echo 1\n2\n$ false\n```\n<!-- exit: 1 -->\n```console\n$ true\n```\n"
                          "<!-- needs: qx-absent -->\n```console\n$ false\n```\n");
    const char *report = expect_success(RUN_PAGE);
    expect_contains(report, "\nok 2 - basename");
    expect_contains(report, "\nnot ok 3 - echo 1");
    expect_contains(report, "\nnot ok 4 - false");
    expect_contains(report, "\nnot ok 5 - true");
    expect_contains(report, "\nok 6 - false # SKIP");
}

Test(porting, the_freestanding_check_sees_the_heap_and_a_static_variable)
{
    write_text("bad.c", "#include <stdlib.h>\nvoid *f(void) { static int n; return malloc(n++); }");
    const outcome result =
        shell("cc -c bad.c && ar rc bad.a bad.o && " CROSS "check_freestanding.py' bad.a");
    cr_expect_eq(result.status, 1);
    expect_contains(result.out, "needs malloc");
    expect_contains(result.out, "4 writable bytes in .bss");
}

Test(porting, a_target_that_skips_what_the_host_computes_fails)
{
    expect_success("qx new-port p && make -C p firmware.elf BOARD_CC=cc BOARD_LDFLAGS= "
                   "BOARD_MAIN=qexact/conformance/boards/posix.c");
    const outcome result =
        shell(CROSS "verify_target.py' --qx \"$QX_FOLDER/qx\" --suite smoke p/firmware.elf");
    cr_expect_eq(result.status, 1);
    expect_contains(result.out, "unsupported on the target, pass on the host");
}
