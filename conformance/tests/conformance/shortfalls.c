// A pass means that values were compared, in every command and every report.
#include "command.h"

#define PINNED SOURCE_DIR "/conformance/tests/recorded"
#define CASES PINNED "/cases.jsonl"
#define FRAGILE " --port " BUILD_DIR "/conformance/tests/libfragile-port.so"
#define NOTHING "FAIL No output element was compared"

// idle.py refuses a bad output scale and answers empty outputs; it computes nothing.
static void set_up(void)
{
    enter_scratch();
    write_text("idle.py",
               "import json, sys\n"
               "for case in map(json.loads, sys.stdin):\n"
               "    outputs, reply = case['outputs'], {'unsupported': True}\n"
               "    if any(isinstance(s, str) or s <= 0 for s in outputs[0].get('scale', [])):\n"
               "        reply = {'error': 'scale'}\n"
               "    elif all(0 in output['shape'] for output in outputs):\n"
               "        reply = {'outputs': [{'data': []}] * len(outputs)}\n"
               "    print(json.dumps({'id': case['id']} | reply), flush=True)\n");
}

TestSuite(shortfalls, .init = set_up, .fini = leave_scratch);

static void expect_failure(const char *command, const char *words)
{
    const outcome run = shell("%s", command);
    cr_expect_eq(run.status, 1, "%s: %s%s", command, run.out, run.err);
    expect_contains(run.out, words);
}

// Each report says that the run failed, and has `words`.
static void expect_failed_reports(const char *command, const char *words)
{
    const outcome run = shell("%s --json r.json --junit r.xml --html r.html", command);
    cr_expect_eq(run.status, 1, "%s: %s%s", command, run.out, run.err);
    expect_contains(run.out, words);
    expect_contains(
        expect_success("python3 -c \"import json; r = json.load(open('r.json')); "
                       "assert not r['succeeded']; print(r['ports'][0]['shortfall'])\""),
        words);
    expect_contains(expect_success("grep '<failure' r.xml"), words);
    expect_contains(read_file("r.html", NULL), "Failed: ");
    expect_contains(read_file("r.html", NULL), words);
}

Test(shortfalls, refusals_and_empty_tensors_alone_fail)
{
    const char *const why = "only refusals and empty tensors passed";
    expect_failed_reports("qx verify --exec 'python3 idle.py' --op quantize --profile tflm", why);
    expect_failure("qx verify --exec 'python3 idle.py' --op conv2d --profile tflm", why);
    expect_failure("qx verify " CASES " --id 'no scale' --strict", why);
    expect_failure("qx fuzz --exec 'python3 idle.py' --op quantize --cases 600", NOTHING);
}

Test(shortfalls, excused_answers_and_empty_choices_fail)
{
    expect_success("sed -n '/halves/s/\"op\"/\"source\":\"project rule\",&/p' " CASES " >ruled");
    expect_failure("qx verify ruled --port wrong:ties-to-even",
                   "differ on this project's own rules");
    expect_failure("qx verify " CASES " --type f16", "no case is chosen");
    expect_failure("qx verify --model " SOURCE_DIR "/conformance/models/sample.tflite" FRAGILE
                   " --op conv2d",
                   "every case was skipped");
}

Test(shortfalls, each_value_of_a_filter_must_be_compared_on_each_port)
{
    expect_success("qx verify " CASES " --op quantize --op rescale --type i8 --type i32");
    expect_success("qx verify " CASES " --id halves --id 'no scale'");
    expect_failed_reports("qx verify " CASES " --op quantize --op rescale" FRAGILE " --port ref",
                          "compared for --op rescale.");
    expect_failure("qx verify " CASES " --profile tflm --profile onnx", "for --profile onnx.");
    expect_failure("qx verify " CASES " --type i8 --type i4 --type u8",
                   "for --type u8, --type i4.");
    expect_failure("qx verify " CASES " --id halves --id thrice", "for --id thrice.");
    expect_failure("qx fuzz --cases 40 --op quantize --op add" FRAGILE, "for --op add.");
    expect_failure("qx identify --op quantize --op add" FRAGILE, "for --op add.");
}

Test(shortfalls, json_counts_the_elements)
{
    expect_contains(expect_success("qx verify " CASES " --port ref --json -"), "\"elements\": 5,");
}

Test(shortfalls, no_profile_is_named_without_values)
{
    const outcome run = shell("qx identify --exec 'python3 idle.py' --op quantize --op conv2d");
    cr_expect_eq(run.status, 1);
    expect_contains(run.out, NOTHING);
    cr_expect_null(strstr(run.out, "tflm"), "%s", run.out);
}

Test(shortfalls, a_sweep_fails_if_any_input_is_declined)
{
    expect_failure("qx sweep --op tanh --scale 0.1" FRAGILE, NOTHING);
    expect_failure("FAULT=decline qx sweep --scale 1 --range 0x3f7f0000:0x3f80ffff" FRAGILE,
                   "declined some inputs");
}

#define TWICE "{\"id\":\"twice\",\"outputs\":[{\"data\":[12,-12]}]}\n"

Test(shortfalls, recorded_lines_must_be_whole_unless_partial)
{
    write_text("log", TWICE);
    expect_failed_reports("qx verify " CASES " --recorded log",
                          "Records are missing for 2 of 3 cases: halves, no scale.");
    expect_contains(expect_success("qx verify " CASES " --recorded log --partial"),
                    "1 passed, 0 failed, 2 skipped");
    expect_success("qx verify " CASES " --recorded log --op rescale");
    expect_failure("qx verify " CASES " --recorded log --partial --op quantize", NOTHING);
    write_text("log", TWICE "{\"id\":\"halves\",\"unsupported\":true}\n"
                            "{\"id\":\"no scale\",\"unsupported\":true}\n");
    expect_success("qx verify " CASES " --recorded log");
    expect_refusal("qx verify --partial", "--recorded");
}

Test(shortfalls, recorded_folders_must_be_whole_unless_partial)
{
    static const char *const losses[] = {"rm out/*twice/output0.*", "rm -r out/*twice",
                                         "sed -i /twice/d out/index.txt",
                                         ": >out/00002-twice/status.txt"};
    for (size_t i = 0; i < 2 * sizeof losses / sizeof *losses; i++) {
        shell("rm -rf out; qx export " CASES " --format %s -o out", i % 2 == 0 ? "hex" : "raw");
        expect_success("for f in out/*/expected0.*; do cp $f ${f%/*}/output0.${f##*.}; done; "
                       "echo scale >out/00001-no-scale/status.txt; qx verify --recorded out");
        expect_success(losses[i / 2]);
        expect_failure("qx verify --recorded out", "Records are missing for 1 of 3 cases: twice.");
        expect_success("qx verify --recorded out --partial");
    }
}

#define MODELS SOURCE_DIR "/conformance/models/"
#define TWO_RELEASES " --model " MODELS "two-releases.tflite"
#define SAMPLE MODELS "sample.tflite --input " MODELS "sample.input.bin"
#define VERIFY_SAMPLE "qx verify --model " SAMPLE " --id '*/real' --exec "

// earlier.py answers from the vectors that it is given, and only in tflm.
static void write_earlier_port(void)
{
    write_text("earlier.py",
               "import json, sys\n"
               "known = {case['id']: case for case in map(json.loads, open(sys.argv[1]))}\n"
               "for case in map(json.loads, sys.stdin):\n"
               "    reply = {'unsupported': True}\n"
               "    if case['profile'] == 'tflm':\n"
               "        reply = {'outputs': [{'data': known[case['id']]['outputs'][0]['data']}]}\n"
               "    if case['op'] in sys.argv[2:] and 'outputs' in reply:\n"
               "        reply['outputs'][0]['data'][0] ^= 1\n"
               "    same = {key: case[key] for key in ('id', 'hash') if key in case}\n"
               "    print(json.dumps(same | reply), flush=True)\n");
}

Test(shortfalls, a_port_of_only_tflm_has_all_of_a_models_layers_checked)
{
    write_earlier_port();
    expect_success("qx gen --profile tflm -o known --model " SAMPLE);
    expect_contains(expect_success(VERIFY_SAMPLE "'python3 earlier.py known'"),
                    "15 passed, 0 failed, 0 skipped");
    expect_contains(expect_success(VERIFY_SAMPLE "'python3 earlier.py known' --profile tflm-f64"),
                    "10 passed, 0 failed, 5 skipped");
    expect_failure(VERIFY_SAMPLE "'python3 earlier.py known conv2d'", "13 passed, 2 failed");

    expect_success("sed 's,/real\",\",' known >layers");
    const outcome run = shell("qx run " SAMPLE " --exec 'python3 earlier.py layers'");
    cr_expect_eq(run.status, 2);
    expect_contains(run.err, "give --profile tflm");
    expect_success("qx run " SAMPLE " --exec 'python3 earlier.py layers' --profile tflm");
}

Test(shortfalls, a_recording_of_a_model_in_tflm_is_checked_in_tflm)
{
    write_earlier_port();
    expect_success("qx gen --profile tflm --suite smoke -o known" TWO_RELEASES);
    expect_success("qx export --profile tflm --format jsonl -o asked" TWO_RELEASES);
    expect_success("python3 earlier.py known <asked >replies");
    expect_contains(expect_success("qx verify --recorded replies --id 'layer-0/*'" TWO_RELEASES),
                    "4 passed, 0 failed, 0 skipped");
    // The releases part at layer 0, so the later layers' real inputs are other calls.
    expect_failure("qx verify --recorded replies" TWO_RELEASES, "give --profile tflm");
    expect_success("qx verify --recorded replies --profile tflm" TWO_RELEASES);
    expect_failure("qx verify --recorded replies --profile tflm-f64" TWO_RELEASES, "12 stale");
}

Test(shortfalls, a_partial_smoke_run_judges_every_standard_case_that_has_a_record)
{
    // A vector file holds the right outputs, so it serves as a recording of its own cases.
    expect_success("qx gen --op reshape >log");
    const char *whole = expect_success("qx verify --op reshape --recorded log | tail -1");
    expect_contains(whole, " 0 failed, 0 skipped");
    expect_contains(expect_success("qx verify --op reshape --recorded log --suite smoke --partial"),
                    whole);
}
