// qx export's folders and questions, and qx verify --recorded on the answers to them.
#include "command.h"

TestSuite(export_folders, .init = enter_scratch, .fini = leave_scratch);

// What is in this folder was written by the first release, and is never written again.
#define PINNED SOURCE_DIR "/conformance/tests/recorded"
#define CASES PINNED "/cases.jsonl"
#define HALVES "out/00000-halves/"

static void expect_verdict(const char *arguments, int status, const char *part)
{
    const outcome ran = shell("qx verify %s", arguments);
    cr_assert_eq(ran.status, status, "%s: %s%s", arguments, ran.out, ran.err);
    expect_contains(ran.out, part);
}

Test(export_folders, recordings_of_the_first_format_still_pass)
{
    expect_verdict("--strict --recorded " PINNED "/hex", 0, "3 passed, 0 failed, 0 skipped");
    expect_verdict("--strict --recorded " PINNED "/raw", 0, "1 passed, 0 failed, 0 skipped");
    expect_verdict(CASES " --recorded " PINNED "/replies.jsonl", 0, "3 passed, 0 failed, 0 skip");
}

Test(export_folders, elements_are_twos_complement_hex_or_little_endian_bytes)
{
    expect_success("qx export " CASES " --format hex -o out");
    cr_assert_str_eq(read_file("out/index.txt", NULL),
                     "qexact-export 1 hex\n00000-halves quantize tflm f32 3 i8 3\n"
                     "00001-no-scale quantize tflm f32 1 i8 1\n"
                     "00002-twice rescale tflm i32 2 i32 2\n");
    cr_assert_str_eq(expect_success("cd " HALVES "; cat input0.hex expected0.hex output0_*"),
                     "3fa00000\nbfa00000\n42c80000\n02\nfc\n7f\n3f000000\nffffffff\n");
    expect_contains(read_file(HALVES "case.txt", NULL), "tensor output0 i8 -1 1 3\n");
    expect_success("qx export " CASES " --format raw -o raw");
    cr_assert_str_eq(expect_success("od -An -tx1 raw/00002-twice/expected0.bin"),
                     " 0c 00 00 00 f4 ff ff ff\n");
}

Test(export_folders, the_expected_files_pass_as_outputs_for_the_whole_smoke_suite)
{
    const char *all = expect_success("qx verify --suite smoke --port ref | tail -n 1");
    write_text("answer.py",
               "import pathlib\n"
               "for case in pathlib.Path('out').glob('*/case.txt'):\n"
               "  for key, word, *_ in map(str.split, case.read_text().splitlines()):\n"
               "    if key == 'status':\n"
               "      case.with_name('status.txt').write_text(word + '\\n')\n"
               "    if key == 'file' and word.startswith('expected'):\n"
               "      case.with_name('output' + word[8:]).hardlink_to(case.with_name(word))\n");
    expect_success("qx export --format hex -o out && python3 answer.py");
    expect_verdict("--strict --recorded out", 0, all);
    expect_success("rm -r out && qx export --format raw -o out && python3 answer.py");
    expect_verdict("--strict --recorded out/", 0, all);
}

Test(export_folders, folder_names_are_safe_short_and_distinct)
{
    expect_success("for id in ../../x ../../X ../../x $(seq -s. 200); do "
                   "sed -n \"s|halves|$id|p\" " CASES "; done | qx export - --format hex -o out");
    cr_assert_str_eq(expect_success("ls -A . out | grep -v '^00003-[-0-9]\\{48\\}$'"),
                     ".:\nout\n\nout:\n00000-------x\n00001-------X\n00002-------x\n"
                     "cases.jsonl\nindex.txt\n");
}

Test(export_folders, an_export_is_whole_or_absent_and_overwrites_nothing)
{
    expect_refusal("(cat " CASES "; echo '{') | qx export - --format hex -o out", "input:4");
    expect_refusal("qx export --id none --format c -o out", "no case is chosen");
    expect_refusal("ulimit -f 1; qx export --format raw -o out", "out: can't write");
    expect_refusal("qx export --format raw -o .", "current folder");
    cr_assert_neq(shell("mkfifo ../in; qx export ../in --format hex -o out & exec 3>../in; "
                        "kill $!; exec 3>&-; wait $!")
                      .status,
                  0);
    cr_assert_str_eq(expect_success("ls -A"), "");
    expect_success("mkdir out && qx export " CASES " --format hex -o out/");
    expect_refusal("qx export --format hex -o out", "isn't empty");
}

Test(export_folders, memory_files_are_read_as_verilog_writes_them)
{
    static const struct {
        const char *text;
        int status;
        const char *part;
    } files[] = {
        {"// 0x00000000\r\n2\r\nF_C/* 1 */7f// end", 0, "1 passed, 0 failed, 2 skipped"},
        {"// old line ends\r2\rfc\r7f\r", 0, "1 passed"},
        {"@2 7f @0 00000002 fffffffc", 0, "1 passed"},
        {"02 fd 7f", 1, "want -4, got -3"},
        {"02\nxX\n7f", 1, "output0.hex:2: element 1: 'xX' has unknown (x) bits"},
        {"02 fc 7z", 1, "undriven (z)"},
        {"02 fc", 1, "element 2 of 3 is missing"},
        {"", 1, "element 0 of 3 is missing"},
        {"02 fc 7f 00", 1, "beyond the output's 3 elements"},
        {"@ffffffffffffffff 0", 1, "beyond"},
        {"02 fc @1 fc 7f", 1, "given twice"},
        {"02 -4 7f", 1, "not hex"},
        {"02 00fc 7f", 1, "outside i8"},
        {"02 fc 7f /*", 1, "never ends"},
    };
    expect_success("qx export " CASES " --format hex -o out");
    expect_verdict("--recorded out", 1, "0 passed, 3 failed, 0 skipped");
    for (size_t i = 0; i < sizeof files / sizeof files[0]; i++) {
        write_text(HALVES "output0.hex", files[i].text);
        expect_verdict("--partial --recorded out", files[i].status, files[i].part);
    }
    write_text(HALVES "status.txt", "fine\n");
    expect_verdict("--recorded out", 1, "status.txt:1: 'fine' is not ok");
}

Test(export_folders, a_raw_output_of_the_wrong_size_fails)
{
    expect_success("qx export " CASES " --format raw -o out");
    write_text(HALVES "output0.bin", "\x02\xfc");
    expect_verdict("--recorded out", 1, "shorter than the output's 3 bytes");
    write_text(HALVES "output0.bin", "\x02\xfc\x7f\n");
    expect_verdict("--recorded out", 1, "longer");
}

Test(export_folders, a_record_of_another_call_is_stale)
{
    expect_success("sed s/7984/7985/g " CASES " >new.jsonl");
    expect_verdict("new.jsonl --recorded " PINNED "/hex", 1, "1 of 3 cases (1 with a stale one");
    expect_verdict("new.jsonl --partial --recorded " PINNED "/hex", 0,
                   "2 passed, 0 failed, 1 skipped");
    expect_verdict("new.jsonl --partial --require --recorded " PINNED "/replies.jsonl", 1,
                   ": stale: ");
}

Test(export_folders, questions_carry_the_hashes_of_their_calls_and_no_answers)
{
    expect_success("qx export " CASES " --format jsonl -o questions");
    cr_assert_str_eq(expect_success("grep -o '\"hash\":\"[^\"]*' questions | sort"),
                     expect_success("grep -o '\"hash\":\"[^\"]*' " PINNED "/replies.jsonl | sort"));
    cr_assert_eq(shell("grep -e project -e '\"error\"' -e '12,-12' questions").status, 1);
}

#define RIGHT "{\"id\":\"twice\",\"outputs\":[{\"data\":[12,-12]}]}\n"

Test(export_folders, bad_replies_fail_even_beside_a_right_one)
{
    write_text("log", RIGHT "{\"id\":\"twice\",\"outputs\":[{\"data\":[12]}]}\n");
    expect_verdict(CASES " --recorded log", 1, "log:2");
    write_text("log", "{\"id\":\"twice\",\"outputs\":[{\"data\":[11,-11]}]}\n" RIGHT);
    expect_verdict(CASES " --recorded log", 1, "want 12, got 11");
    write_text("log", RIGHT "{\"id\":\"halves\",\"outputs\":[{\"da");
    expect_refusal("qx verify " CASES " --recorded log", "log:2");
    write_text("log", RIGHT "{\"ID\":\"twice\",\"outputs\":[{\"data\":[11,-11]}]}\n");
    expect_refusal("qx verify " CASES " --recorded log", "log:2");
    write_text("log", "12:00 " RIGHT);
    expect_refusal("qx verify " CASES " --recorded log", "log: has no reply");
    write_text("log", "{\"id\":\"twice\",\"hash\":12,\"unsupported\":true}");
    expect_refusal("qx verify " CASES " --recorded log", "16 hex digits");
}

Test(export_folders, a_newer_format_is_refused)
{
    write_text("log", "{\"format\":2,\"id\":\"twice\"}\n");
    expect_refusal("qx verify --recorded log", "format 2 is newer");
    write_text("index.txt", "qexact-export 2 hex\n");
    expect_refusal("qx verify --recorded .", "format 2 is newer");
}

#define VERILOG " -o bench " SOURCE_DIR "/conformance/examples/verilog/*.v && vvp bench +cases=out"

Test(export_folders, the_verilog_unit_passes_unless_it_rounds_ties_up)
{
    if (shell("command -v iverilog").status != 0) {
        cr_skip_test("needs iverilog");
    }
    expect_success("qx export --suite standard --format hex --op rescale --profile tflm -o out");
    expect_success("iverilog" VERILOG);
    expect_verdict("--recorded out --strict", 0, " 0 failed");
    expect_verdict("--recorded out --require --id 'rescale/rounding/*'", 0, " 0 failed, 0 skipped");
    // A simulation that dies must not leave the answers of the one before.
    expect_success(
        "sed 's/^\\( *\\)write_status(any.*/&\\n$finish;/' " SOURCE_DIR
        "/conformance/examples/verilog/testbench.v >dies.v && iverilog -o dies dies.v " SOURCE_DIR
        "/conformance/examples/verilog/rescale.v && vvp dies +cases=out");
    expect_verdict("--recorded out", 1, "Records are missing");
    expect_success("iverilog -Ptestbench.TIES_UP=1" VERILOG);
    expect_verdict("--recorded out", 1, "Every output matches mistake final-shift-ties-up.");
}
