// No command writes over what it reads, no report over anything but a report, and no text lands in
// another's file.
#include "command.h"
#include "core/names.h"
#include "models.h"

#define FEW " --suite smoke --op rescale "
#define BENCH BUILD_DIR "/bench/qx-bench --filter quantize/4096 "
#define RUN "qx run " SAMPLE_MODEL

static void prepare(void)
{
    enter_scratch();
    expect_success("qx gen" FEW "-o v.jsonl && seq 6 >t.txt && qx quantize t.txt -o q.npy && "
                   "echo 0.5 >s.txt && cp " SAMPLE_INPUT " x && cp " SAMPLE_MODEL " m.tflite && "
                   "qx run m.tflite --input x --dump d && ln -s v.jsonl soft && ln v.jsonl hard && "
                   "mkdir sub && echo 'touch started' | tee p.sh p.so 'sub/my port.sh' && "
                   ": >d/empty");
}

TestSuite(overwriting, .init = prepare, .fini = leave_scratch);

static const char *every_file(void)
{
    return expect_success("find . -type f ! -path './.[!q]*' -exec cksum {} + | sort");
}

static void expect_harmless(const char *const *commands, size_t count, const char *message)
{
    const char *before = every_file();
    for (size_t i = 0; i < count; i++) {
        expect_refusal(commands[i], message);
        cr_expect_str_eq(every_file(), before, "after %s", commands[i]);
    }
}

Test(overwriting, no_output_replaces_an_input)
{
    static const char *const commands[] = {
        "qx gen --like v.jsonl -o v.jsonl",
        "qx gen --like soft -o hard",
        "qx gen --like hard -o sub/../soft",
        "qx gen --like - -o v.jsonl <v.jsonl",
        "qx gen --like /dev/stdin -o v.jsonl <v.jsonl",
        "qx gen --model m.tflite -o m.tflite",
        "qx gen --model m.tflite --input raw:x -o x",
        "qx eval v.jsonl -o v.jsonl",
        "qx eval v.jsonl >>v.jsonl",
        "qx eval v.jsonl -o /dev/stdout 1<>hard",
        "qx eval v.jsonl -o /dev/fd/3 3>>v.jsonl",
        "qx inspect m.tflite >>m.tflite",
        "qx export v.jsonl --format c -o soft",
        "qx verify --exec 'sh p.sh' v.jsonl --junit v.jsonl",
        "qx quantize t.txt -o c:t.txt:name",
        "qx quantize txt:- -o npy:t.txt <t.txt",
        "qx quantize t.txt --scales s.txt -o s.txt",
        "qx quantize t.txt -o new --save-zero-points t.txt",
        "qx dequantize q.npy --scales txt:s.txt -o raw:s.txt",
        "qx fuzz --port ./p.so -o p.so",
        "qx fuzz --exec 'sh p.sh' -o p.sh",
        "qx fuzz --firmware 'true;sh<p.sh' -o p.sh",
        "qx fuzz --exec 'sh \"$PWD\"/p.sh --fast' -o p.sh",
        "qx fuzz --exec \"sh -c 'exec sh p.sh'\" -o p.sh",
        "qx fuzz --exec 'cd sub && sh my\\ port.sh' -o 'sub/my port.sh'",
        "PATH=$PWD/sub:$PATH qx fuzz --exec '\"my port.sh\"' -o 'sub/my port.sh'",
        RUN " --input x --exec 'sh p.sh' -o p.sh",
        (BENCH "--port ./p.so --save p.so"),
    };
    expect_harmless(commands, QX_COUNT_OF(commands), "is an input, and would be overwritten");
    expect_harmless((const char *[]){"qx diff " SAMPLE " --against d --html d/empty",
                                     "qx verify --recorded d --json $(ls d/tensor-* | head -1)"},
                    2, "is in an input folder");
}

Test(overwriting, two_outputs_never_share_a_file)
{
    static const char *const commands[] = {
        "qx verify --exec 'sh p.sh' v.jsonl --json r --html sub/../r",
        "qx verify v.jsonl --json - --junit /dev/stdout",
        "qx quantize t.txt -o npy:new --save-scales csv:new",
        "qx quantize t.txt -o v.jsonl --save-scales hard",
        RUN " --input x -o new --dump new",
        RUN " --input x -o d/tensor-99.bin --dump d",
    };
    expect_harmless(commands, QX_COUNT_OF(commands), "is named for two outputs");
    cr_expect_eq(shell("echo kept >log; qx gen" FEW "-o /dev/stderr 2>>log").status, 2);
    expect_contains(read_file("log", NULL), "kept\nqx: ");
    cr_expect_eq(shell("qx quantize t.txt -o both >both 2>&1").status, 2);
    expect_success("qx verify v.jsonl --json /dev/stdout >log 2>&1");
    expect_success("qx verify v.jsonl --json /dev/null --junit /dev/null");
}

Test(overwriting, a_word_that_names_no_input_protects_no_file)
{
    expect_success("qx list ops >ops && qx verify" FEW "--port ref >ref && touch rescale && "
                   "qx gen" FEW "-o rescale && test -s rescale");
}

Test(overwriting, a_report_replaces_nothing_else)
{
    expect_success("printf '{\\n \"format\": 1,\\n \"id\": \"a\"}' >pretty.json && "
                   "echo '<!DOCTYPE html><title>mine</title>' >mine.html && "
                   "echo '<svg/>' >sub/throughput.svg");
    static const char *const commands[] = {
        "qx verify --exec 'sh p.sh' --json v.jsonl",
        "qx verify" FEW "--json pretty.json",
        "qx verify" FEW "--junit soft",
        "qx verify" FEW "--html mine.html",
        "qx identify --port ref --json t.txt",
        "qx diff " SAMPLE " --against d --html x",
        "qx quantize w.safetensors -o new --json q.npy",
        BENCH "--save v.jsonl",
        BENCH "--svg sub",
    };
    expect_harmless(commands, QX_COUNT_OF(commands), "isn't an earlier report");
}

Test(overwriting, a_report_replaces_an_earlier_one_or_an_empty_file)
{
    static const char header[] =
        "{\"w\":{\"dtype\":\"F32\",\"shape\":[2,2],\"data_offsets\":[0,16]}}";
    write_file("length", (uint8_t[8]){sizeof header - 1}, 8);
    write_text("header", header);
    expect_success("head -c 16 /dev/zero | cat length header - >w.safetensors && touch a b c e f");
    for (int round = 0; round < 2; round++) {
        expect_success("qx verify v.jsonl --json a --junit b --html c");
        expect_success("qx identify --port ref --op rescale --json e");
        expect_success("qx quantize w.safetensors -o w8.safetensors --json f");
        expect_success("qx diff " SAMPLE " --against d --html d/page.html");
        expect_success(BENCH "--save run.jsonl");
        expect_success(BUILD_DIR "/bench/qx-bench --from run.jsonl --svg charts");
    }
    expect_refusal(BENCH "--compare run.jsonl --save run.jsonl", "is an input");
}

Test(overwriting, reports_of_the_first_release_count_as_reports)
{
    static const char *const starts[] = {
        "{\n \"format\": 1,\n \"succeeded\": true,\n \"strict\": false,\n",
        "{\n \"format\": 1,\n \"name\": \"ref\",\n \"questions\": 724,\n",
        "{\n  \"format\": 1,\n  \"axis\": 0,\n  \"input_bytes\": 16,\n",
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"qx verify\">\n",
        "<!DOCTYPE html>\n<html lang='en'>\n<head>\n<title>qx verify: Passed</title>\n<style>\n",
        "<!DOCTYPE html>\n<html lang='en'>\n<head>\n<title>qx diff: Every</title>\n<style>\n",
    };
    for (size_t i = 0; i < QX_COUNT_OF(starts); i++) {
        write_text("old", starts[i]);
        expect_success("qx verify v.jsonl --port ref --json old && grep -q cases old");
    }
}

Test(overwriting, scales_are_only_read)
{
    expect_harmless((const char *[]){"qx quantize t.txt -o new --symmetric --scales s.txt",
                                     "qx quantize t.txt -o new --symmetric --scales absent"},
                    2, "use --save-scales");
}

Test(overwriting, a_closed_stream_is_an_error_and_takes_no_file)
{
    expect_success("qx verify v.jsonl --json want.json && qx quantize t.txt -o want.npy");
    expect_refusal("qx verify v.jsonl --json got.json >&-", "standard output: can't write");
    expect_refusal("qx quantize t.txt -o got.npy >&- <&-", "standard output: can't write");
    expect_success("cmp got.json want.json && cmp got.npy want.npy");
    expect_refusal("qx gen" FEW "-o /dev/stdout >&-", "can't write");
    expect_refusal(BENCH "--save run.jsonl >&-", "standard output: can't write");
    expect_refusal("qx eval - -o new <&-", "can't read");
    cr_expect_eq(shell("qx gen" FEW "-o /dev/stderr 2>&-").status, 2);
    cr_expect_eq(shell("qx quantize t.txt -o - >got.npy 2>&-").status, 2);
    expect_success("cmp got.npy want.npy && test ! -e new && test ! -e run.jsonl");
    expect_success("qx gen" FEW "-o quiet.jsonl <&- >&- 2>&- && cmp quiet.jsonl v.jsonl");
}

Test(overwriting, fuzzing_keeps_the_failures_of_earlier_runs)
{
#define FUZZ "qx fuzz --port wrong:ties-to-even --op quantize --cases 100 --seed "
    cr_assert_eq(shell(FUZZ "1").status, 1);
    const char *first = read_file("fuzz-failures.jsonl", NULL);
    expect_contains(shell(FUZZ "2").out, "Replay: qx verify fuzz-failures-2.jsonl");
    expect_contains(shell(FUZZ "3").out, " in fuzz-failures-3.jsonl.");
    cr_expect_str_eq(read_file("fuzz-failures.jsonl", NULL), first);
    expect_success("qx verify fuzz-failures-2.jsonl --port ref && qx fuzz --port ref --cases 5 && "
                   "test ! -e fuzz-failures-4.jsonl");
}
