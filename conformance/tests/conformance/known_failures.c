// qx verify --save-failures and --known, as a porter's CI uses them.
#include "command.h"

#define POOLS "qx verify --suite smoke --profile tflm "
#define TRUNCATES "--port wrong:average-truncates "

// Case t/N wants N. The port's argument is a command that may change the answer $v to case $n.
static void set_up(void)
{
    enter_scratch();
    write_text("case", "{\"format\":1,\"id\":\"t/N\",\"op\":\"quantize\",\"inputs\":[{\"type\":"
                       "\"f32\",\"shape\":[1],\"data\":[N]}],\"outputs\":[{\"type\":\"i8\","
                       "\"shape\":[1],\"scale\":[1],\"data\":[N]}]}\n");
    expect_success("for n in $(seq 30); do sed s/N/$n/g case; done >cases");
    write_text("port.sh",
               "while read -r line; do n=${line#*\\\"t/}; n=${n%%\\\"*}; v=$n; . ./fault\n"
               "echo '{\"id\":\"t/'$n'\",\"outputs\":[{\"data\":['$v']}]}'; done\n");
}

TestSuite(known, .init = set_up, .fini = leave_scratch);

static const char *expect_run(const char *fault, const char *options, int status, const char *words)
{
    write_text("fault", fault);
    const outcome run = shell("qx verify cases --exec 'sh port.sh' --questions 0 %s", options);
    cr_expect_eq(run.status, status, "%s %s: %s%s", fault, options, run.out, run.err);
    expect_contains(run.out, words);
    return run.out;
}

Test(known, every_saved_case_fails_again_and_is_right)
{
    cr_assert_eq(shell(POOLS TRUNCATES "--save-failures saved >out").status, 1);
    expect_success("n=$(wc -l <saved); [ $n -gt 1 ] && tail -1 out | grep \" $n failed\" && "
                   "qx verify saved " TRUNCATES "| grep \"^0 passed, $n failed\" && "
                   "qx verify saved --port ref && " POOLS TRUNCATES "--known saved >out && "
                   "tail -1 out | grep \" 0 failed, .*, $n known to fail$\"");
    expect_contains(shell(POOLS "--port ref --known saved").out, "Known failures that have gone");
}

Test(known, a_baseline_knows_its_own_cases)
{
    cr_assert_eq(shell(POOLS TRUNCATES "--save-failures saved").status, 1);
    const char *out = expect_success("qx verify saved --known saved " TRUNCATES "--profile tflm");
    expect_contains(out, "\n0 passed, 0 failed, 0 skipped, ");
    cr_expect_null(strstr(out, "not run"));
    const outcome mended = shell("qx verify saved --known saved --port ref");
    cr_expect_eq(mended.status, 1);
    expect_contains(mended.out, "Known failures that have gone");
    // An edited case is another case, whatever its mark says.
    expect_success("sed 's/\"id\":\"/&x/' saved >edited");
    cr_expect_eq(shell("qx verify edited --known saved " TRUNCATES).status, 1);
}

Test(known, replayed_failures_must_stay_as_they_were)
{
    static const char replay[] = "qx verify saved --known saved --exec 'sh port.sh' --questions 0";
    expect_run("case $n in 2) v=0;; 3) exit; esac", "--save-failures saved", 1, "2 failed");
    expect_contains(expect_success(replay), "0 failed, 0 skipped, 2 known to fail\n");
    write_text("fault", "case $n in 2) v=1; esac");
    const outcome run = shell(replay);
    cr_expect_eq(run.status, 1);
    expect_contains(run.out, "differently: 1 (t/2)");
    expect_contains(run.out, "have gone: 1 (t/3)");
}

Test(known, ports_that_share_a_bug_know_each_others_saved_cases)
{
    cr_assert_eq(shell(POOLS TRUNCATES "--port ref " TRUNCATES "--save-failures saved").status, 1);
    expect_success("qx verify saved --known saved " TRUNCATES "--port ref " TRUNCATES);
    cr_expect_eq(shell("qx verify saved --known saved " TRUNCATES TRUNCATES TRUNCATES).status, 1);
}

Test(known, wrong_values_are_saved_shrunk)
{
    expect_success(
        "sed 's/t.N/t/; s/shape\":.1./shape\":[4]/g; s/N/1,2,2.5,4/; s/N/1,2,3,4/' case >tie");
    cr_expect_eq(shell("qx verify tie --port wrong:ties-to-even --save-failures saved").status, 1);
    expect_contains(read_file("saved", NULL), "\"data\":[2.5]");
}

Test(known, only_the_same_failures_are_green)
{
    static const char two[] = "case $n in 2|3) v=0; esac";
    expect_run(two, "--save-failures saved", 1, "28 passed, 2 failed, 0 skipped\n");
    expect_run(two, "--known saved", 0, "28 passed, 0 failed, 0 skipped, 2 known to fail\n");
    expect_run("case $n in 2|3|4) v=0; esac", "--known saved", 1, "1 failed, 0 skipped, 2 known");
    expect_run("case $n in 2) v=0;; 3) v=1; esac", "--known saved", 1, "differently: 1 (t/3)");
    expect_run("case $n in 2) v=0;; 3) exit; esac", "--known saved", 1, "differently: 1 (t/3)");
    expect_run("case $n in 2) v=0; esac", "--known saved", 1, "have gone: 1 (t/3). Renew");
    expect_run(two, "--known saved --id t/1 --id 't/2*'", 0, "were not run: 1 of 2");
    expect_run(two, "--known saved --id 't/[23]'", 1, "compared, but for known failures");
}

Test(known, a_run_without_failures_empties_the_file)
{
    expect_run("v=0", "--save-failures saved", 1, "30 failed");
    expect_run("", "--save-failures saved", 0, "30 passed");
    cr_expect_str_eq(read_file("saved", NULL), "");
    expect_run("", "--known saved", 0, "30 passed, 0 failed, 0 skipped\n");
}

Test(known, a_long_row_of_crashes_and_a_hang_can_be_known)
{
    static const char fault[] = "[ $n -gt 20 ] || exit; [ $n != 25 ] || sleep 60";
    expect_run(fault, "--timeout 2 --save-failures saved", 1, "9 passed, 21 failed, 0 skipped");
    expect_run(fault, "--timeout 2 --known saved", 0, "0 failed, 0 skipped, 21 known");
}

Test(known, untried_cases_are_not_failed_and_the_run_still_fails)
{
    const char *out = expect_run("exit", "", 1, "0 passed, 10 failed, 20 skipped\n");
    expect_contains(out, "The call: quantize of f32 [1] to i8 [1]\n");
    expect_contains(out, "stopped answering: 20 (t/9, ");
    static const char eight[] = "[ $n -gt 8 ] || exit";
    expect_run(eight, "--id 't/[1-7]' --save-failures saved", 1, "7 failed");
    expect_run(eight, "--known saved", 1, "22 passed, 1 failed, 0 skipped, 7 known");
}

Test(known, each_port_has_its_own_failures)
{
    cr_assert_eq(shell(POOLS "--port ref " TRUNCATES "--save-failures saved").status, 1);
    expect_success(POOLS TRUNCATES "--port ref --known saved");
    expect_success(POOLS TRUNCATES "--known saved");
    expect_contains(expect_success(POOLS "--port ref --known saved"), "were not run");
    cr_expect_eq(shell(POOLS TRUNCATES TRUNCATES "--known saved").status, 1);
}

Test(known, reports_show_known_failures_apart)
{
    static const char one[] = "[ $n != 2 ] || v=0";
    expect_run(one, "--save-failures saved", 1, "1 failed");
    expect_run(one, "--known saved --json j --junit x --html h", 0, "1 known");
    expect_contains(read_file("j", NULL), "\"counted\": \"known\"");
    expect_contains(read_file("x", NULL), "tests=\"30\" failures=\"0\" errors=\"0\" skipped=\"1\"");
    expect_contains(read_file("x", NULL), "known failure: ");
    expect_contains(read_file("h", NULL), "bit for bit; 1 known to fail");
    expect_run("", "--known saved --junit x --html h", 1, "have gone");
    expect_contains(read_file("x", NULL), "failures=\"1\"");
    expect_contains(read_file("h", NULL), "Failed: known failures have gone");
}

Test(known, inputs_are_spared_and_other_files_are_no_baseline)
{
    expect_run("v=0", "--save-failures saved", 1, "30 failed");
    expect_refusal("qx verify cases --known saved --save-failures saved", "saved");
    expect_refusal("qx verify cases --save-failures cases", "cases");
    expect_refusal("qx verify cases --known cases --save-failures new", "--save-failures wrote");
    expect_refusal("qx verify --suite smoke --op add --save-failures cases", "isn't an earlier");
    expect_run("", "", 0, "30 passed");
    expect_refusal("qx verify cases --known missing", "missing");
    expect_success("[ $(cat saved cases | wc -l) = 60 ] && [ ! -e new ]");
}
