// Programs and shared objects get a clear verdict, whatever they do.
#include "command.h"

#define BAD_PORT BUILD_DIR "/conformance/tests/libbad-port.so"

// Case t/N requantizes N to N. port.sh runs its argument before it answers t/2.
static void set_up(void)
{
    enter_scratch();
    expect_success("t='\"type\":\"i8\",\"shape\":[1],\"scale\":[1]'; for n in $(seq 100); do echo "
                   "'{\"format\":1,\"id\":\"t/'$n'\",\"why\":\"x\",\"op\":\"requantize\",\"inputs\""
                   ":[{'$t',\"data\":['$n']}],\"outputs\":[{'$t',\"data\":['$n']}]}'; done >many; "
                   "head -3 many >three");
    write_text("port.sh", "say() { printf '{\"id\":\"t/%s\",\"outputs\":[{\"data\":[%s]}]}\\r\\n' "
                          "$1 \"$2\"; }\n"
                          "while read -r line; do n=${line#*t/}; n=${n%%\\\"*}\n"
                          "[ $n = 2 ] && eval \"$1\"; say $n $n.0; done\n");
}

TestSuite(bad_ports, .init = set_up, .fini = leave_scratch);

static void expect_one_failure(outcome run, const char *phrase)
{
    cr_expect_eq(run.status, 1, "%s: %s", phrase, run.err);
    expect_contains(run.out, phrase);
    expect_contains(run.out, "2 passed, 1 failed");
}

Test(bad_ports, a_programs_fault_costs_one_case)
{
    static const char *const faults[][2] = {
        {"kill -KILL $$", "SIGKILL"},
        {"sleep 60 & echo bye >&2; exit 3", "status 3"},
        {"echo bye >&2; exit", "log: bye"},
        {"printf '\\033\\233\\302\\233\\377\\303\\251\\n'; exit",
         "log: \\x1b\\x9b\\u009b\\xff\xc3\xa9\n"},
        {"sleep 60", "timeout"},
        {"yes", "log: y"},
        {"printf {; yes | tr -d [:space:]", "past the limit"},
        {"say 9 2", "id: must be \"t/2\", not \"t/9\""},
        {"say 1 1", "t/1, twice"},
        {"say 2; continue", "has 0 entries"},
        {"say 2 258; continue", "-128..127 (i8), not 258"},
        {"say 2 -Infinity; continue", "not \"-inf\""},
        {"echo '{\"id\":\"t/2\",\"error\":\"oops\"}'; continue", "\"oops\" is not an error's name"},
        {"echo '{\"id\":\"t/2\",\"error\":\"scale\",\"reason\":\"too wide\"}'; continue",
         "too wide"},
        {"say 2 2,; exit", "a line like a reply"},
    };
    for (size_t i = 0; i < sizeof faults / sizeof faults[0]; i++) {
        write_text("fault", faults[i][0]);
        expect_one_failure(
            shell("qx verify three --timeout 1 --exec 'sh port.sh \"$(cat fault)\"'"),
            faults[i][1]);
    }
}

Test(bad_ports, a_question_does_not_hold_its_answer)
{
    expect_success("qx verify three --exec 'tee asked | sh port.sh \"echo {chatter\"'");
    expect_success("test -s asked && ! grep -E 'why|outputs.*data' asked");
}

Test(bad_ports, a_dead_program_is_tried_ever_more_rarely)
{
    expect_contains(shell("qx verify many --show 9 --exec 'echo >>starts'").out, "not tried");
    cr_expect_str_eq(expect_success("wc -l <starts"), "11\n"); // 8, then 4, 16 and 64 later
}

Test(bad_ports, a_program_is_tried_again_after_a_whole_family_crashes)
{
    expect_success("head -20 many | sed 's,t/,bad/,' | cat - three >both");
    const outcome run = shell("qx verify both --exec \"sed -u /bad/Q | sh port.sh\"");
    cr_expect_eq(run.status, 1);
    expect_contains(run.out, "3 passed, 9 failed, 11 skipped");
}

Test(bad_ports, a_slow_start_does_not_count_against_the_timeout)
{
    expect_success("qx verify three --timeout 4 --exec 'sleep 4.1; sh port.sh'");
}

Test(bad_ports, full_pipes_do_not_deadlock)
{
    // The question and both logs are each larger than a pipe, and the logs come first.
    expect_success("t='\"type\":\"i8\",\"shape\":[50000],\"scale\":[1]'; yes 1 | head -50000 | "
                   "paste -sd, >ones; "
                   "echo "
                   "'{\"format\":1,\"id\":\"t/"
                   "1\",\"op\":\"requantize\",\"inputs\":[{'$t',\"data\":['$(cat ones)']}],"
                   "\"outputs\":[{'$t',\"data\":['$(cat ones)']}]}' >large");
    write_text("loud.sh", "seq 50000; seq 50000 >&2; head -1 >/dev/null\n"
                          "echo '{\"id\":\"t/1\",\"outputs\":[{\"data\":['$(cat ones)']}]}'\n");
    expect_success("qx verify large --exec 'sh loud.sh'");
}

Test(bad_ports, a_value_outside_its_type_is_excused_on_a_project_rule)
{
    expect_success("sed '2s/\"why\"/\"source\":\"project rule\",&/' three >ruled");
    const char *const values[] = {"NaN", "null", "300", "123456789012345678901234567890"};
    for (size_t i = 0; i < sizeof values / sizeof values[0]; i++) {
        const outcome run =
            shell("qx verify ruled --exec 'sh port.sh \"say 2 %s; continue\"'", values[i]);
        expect_contains(run.out, "2 passed, 0 failed, 1 skipped");
        expect_contains(
            shell("sh port.sh 'say 2 %s; continue' <ruled >said; qx verify ruled --recorded said",
                  values[i])
                .out,
            "2 passed, 0 failed, 1 skipped");
    }
    expect_one_failure(
        shell("qx verify ruled --strict --exec 'sh port.sh \"say 2 NaN; continue\"'"),
        "not \"nan\"");
    expect_one_failure(shell("qx verify ruled --exec 'sh port.sh \"say 2; continue\"'"),
                       "has 0 entries");

    expect_success("qx export ruled --format hex -o cases && for c in cases/0*; do cp "
                   "$c/expected0.hex $c/output0.hex; done; echo xx >cases/00001-t-2/output0.hex");
    expect_contains(shell("qx verify --recorded cases").out, "2 passed, 0 failed, 1 skipped");
    expect_one_failure(shell("qx verify --recorded cases --strict"), "unknown (x)");
}

Test(bad_ports, a_shared_objects_fault_costs_one_case)
{
    static const char *const faults[][2] = {
        {"stray", " at address 0xabc\n  The call: "},
        {"crash", "t/2 on port copier: crash: the port was killed by SIGSEGV"},
        {"exit", "exited with status 3"},
        {"hang", "log: at two"},
        {"over-read", "read at least 3 bytes past the end of input 0"},
        {"under-read", "read at least 1 byte before the start of input 0"},
        {"over-write", "wrote at least 1 byte past the end of output 0"},
        {"misaligned", "37"},
    };
    for (size_t i = 0; i < sizeof faults / sizeof faults[0]; i++) {
        expect_one_failure(
            shell("FAULT=%s qx verify three --timeout 1 --port " BAD_PORT, faults[i][0]),
            faults[i][1]);
    }
}

Test(bad_ports, older_and_newer_structs_work)
{
    expect_success("FAULT=older qx verify three --port " BAD_PORT);
    expect_success("FAULT=newer qx verify three --port " BAD_PORT);
}

Test(bad_ports, what_is_no_port_is_refused)
{
    expect_refusal("FAULT=abi qx verify --port " BAD_PORT, "ABI version 2");
    expect_refusal("FAULT=null qx verify --port " BAD_PORT, "returned NULL");
    expect_refusal("FAULT=name qx verify --port " BAD_PORT, "no name");
    expect_refusal("FAULT=run qx verify --port " BAD_PORT, "no run function");
    expect_refusal("FAULT=load qx verify --port " BAD_PORT, "while loading: the port was killed");
    expect_refusal("qx verify --port " BUILD_DIR "/conformance/tests/libno-port.so",
                   "exports no qx_port_entry");
    expect_refusal("qx verify --port ./three", "can't be loaded as a shared object");
}
