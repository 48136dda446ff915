// Vector files and recorded outputs that were pretty-printed, or saved on Windows.
#include "command.h"

#define GOLDEN SOURCE_DIR "/vectors/golden/quantize.jsonl"
#define PRETTY "python3 -m json.tool"
#define AS_LIST "(echo '['; sed '$!s/$/,/' clean; echo ']')"
#define POWERSHELL "sed 's/$/\\r/' | iconv -f UTF-8 -t UTF-16"

static void write_cases(void)
{
    enter_scratch();
    expect_success("grep '\"op\": *\"quantize\"' " GOLDEN
                   " | grep -v '\"error\"' | head -n 3 >clean");
}

TestSuite(saved_files, .init = write_cases, .fini = leave_scratch);

Test(saved_files, a_vector_file_gives_the_same_cases_however_it_is_laid_out)
{
    const char *const ways[] = {
        PRETTY " --json-lines clean",
        PRETTY " --json-lines --indent 0 clean",
        AS_LIST,
        AS_LIST " | tr -d '\\n'",
        AS_LIST " | " PRETTY " | " POWERSHELL,
        "printf '\\357\\273\\277'; sed 's/$/\\r/' clean",
        "tr '\\n' '\\r' <clean",
    };
    expect_success("qx eval clean -o want");
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        const outcome done =
            shell("(%s) >v.jsonl && qx eval v.jsonl -o got && cmp want got", ways[i]);
        cr_expect_eq(done.status, 0, "%s: %s%s", ways[i], done.out, done.err);
    }
}

Test(saved_files, errors_name_the_line_of_the_file)
{
    expect_refusal("(cat clean; printf '{\\n\\n \"id\": 1,\\n oops\\n}\\n') | " POWERSHELL
                   " >v; qx verify v",
                   "v:7: in the object from line 4: bad JSON");
    expect_refusal("(cat clean; printf '\\n{\\n \"id\": 1\\n}\\n') >v; qx verify v", "v:5: ");
    expect_refusal("(echo '{\"id\": \"a\"'; cat clean) >v; qx verify v", "v:1: bad JSON");
    expect_refusal("(echo; " AS_LIST ") | sed '$d' >v; qx verify v",
                   "v:2: the list of cases never");
    expect_refusal("cat clean | " POWERSHELL " | head -c 101 >v; qx verify v", "UTF-16 is broken");
}

Test(saved_files, recorded_replies_may_be_pretty_printed_and_in_utf16)
{

    const outcome got = shell("(echo booting; " PRETTY " --json-lines clean) | " POWERSHELL
                              " >r && qx verify clean --recorded r");
    cr_expect_eq(got.status, 0, "%s", got.err);
    expect_contains(got.out, "3 passed");
}

Test(saved_files, a_testbench_may_write_its_hex_in_utf16)
{
    expect_success("qx export clean --format hex -o cases && for f in cases/*/expected0.hex; do "
                   "cat $f | " POWERSHELL " >${f%/*}/output0.hex; done");
    expect_contains(expect_success("qx verify --recorded cases"), "3 passed");
}
