// Vector files: what the reader takes and refuses, and that the writer's bytes read back.
#include "vectors/jsonl.h"

#include <stdlib.h>

#include "command.h"
#include "core/elements.h"
#include "vectors/arena.h"
#include "vectors/tensor_file.h"

TestSuite(jsonl, .init = enter_scratch, .fini = leave_scratch);

// Single quotes stand for double ones throughout.
#define HEAD(op) "{'format':1,'id':'a','op':'" op "','profile':'tflm',"
#define CASE(op, inputs, outputs) HEAD(op) "'inputs':[" inputs "],'outputs':[" outputs "]"
#define SCALAR "{'type':'f32','shape':[],'data':[1.0]}"
#define WITH_INPUT(tensor) CASE("dequantize", tensor, SCALAR) "}\n"
#define LIST(type, count, data)                                                                    \
    WITH_INPUT("{'type':'" type "','shape':[" #count "],'data':[" data "]}")

static void swap(char *text, char from, char to)
{
    while ((text = strchr(text, from)) != NULL) {
        *text = to;
    }
}

static bool copy_case(void *stream, const vector_case *next)
{
    if (next->unknown != NULL) {
        fprintf(stream, "unknown %s\n", next->unknown);
    } else {
        jsonl_write_case(stream, next);
    }
    return true;
}

// The file as the writer spells it, or the reader's complaint.
static const char *rewrite_file(const char *path)
{
    FILE *copy = fopen("copy", "wb");
    cr_assert_not_null(copy);
    problem trouble;
    if (!jsonl_read_file(path, copy_case, copy, &trouble)) {
        fputs(trouble.text, copy);
    }
    fclose(copy);
    return read_file("copy", NULL);
}

static void expect_rewritten(const char *text, const char *part)
{
    arena memory = {0};
    char *line = arena_print(&memory, "%s", text);
    swap(line, '\'', '"');
    write_text("v.jsonl", line);
    char *got = arena_print(&memory, "%s", rewrite_file("v.jsonl"));
    swap(got, '"', '\'');
    expect_contains(got, part);
    arena_clear(&memory);
}

static void expect_unchanged(const char *text)
{
    expect_rewritten(text, text);
}

Test(jsonl, a_case_reads_back_as_it_was_written)
{
    expect_unchanged(LIST("i64", 3, "-9223372036854775808,9007199254740993,9223372036854775807"));
    expect_unchanged(LIST("i4", 3, "-8,7,-1"));
    expect_unchanged(LIST("f32", 6, "-0.0,1e-45,3.4028235e38,'0x7fc00001','-inf',0.1"));
    expect_unchanged(LIST("f16", 3, "65504.0,5.9604645e-8,'0x7c01'"));
    expect_unchanged(
        CASE("dequantize", SCALAR, "{'type':'f32','shape':[2],'data':['nan','0x7fc00000']}") "}\n");
    expect_unchanged(HEAD("dequantize") "'why':'\\'\\\\\\u000aé','attrs':{'scale_f64':0.1},'inputs'"
                                        ":[null],'outputs':[" SCALAR "]}\n");
}

Test(jsonl, floats_are_rounded_to_their_type)
{
    expect_rewritten(LIST("f32", 5, "-0,100000000000000000000,1e39,16777217,'nan'"),
                     "[-0.0,1e20,'inf',16777216.0,'0x7fc00000']");
    expect_rewritten(LIST("f16", 4, "2049,2051,65520,2049.0000001"),
                     "[2048.0,2052.0,'inf',2050.0]");
    expect_rewritten(LIST("bf16", 2, "257,259"), "[256.0,260.0]");
}

Test(jsonl, marks_line_endings_blank_lines_and_unknown_fields_are_ignored)
{
    expect_rewritten("\xef\xbb\xbf\r\n \r\n" CASE("dequantize", SCALAR, SCALAR) ",'note':[{}]}\r\n",
                     WITH_INPUT(SCALAR));
    expect_rewritten("\n\n{", "v.jsonl:3: bad JSON");
}

Test(jsonl, unknown_names_are_reported)
{
    expect_rewritten(CASE("lstm", "", "") "}", "unknown operation lstm");
    expect_rewritten(LIST("f8", 1, "1"), "unknown type f8");
    expect_rewritten("{'format':1,'id':'a','op':'quantize','profile':'dsp'}",
                     "unknown profile dsp");
    expect_rewritten(HEAD("dequantize") "'attrs':{'narrow':true}}", "unknown attribute narrow");
    expect_rewritten(HEAD("activation_range") "'attrs':{'activation':'gelu'}}",
                     "unknown activation gelu");
}

Test(jsonl, descriptions_that_a_port_must_refuse_reach_it)
{
    expect_rewritten(WITH_INPUT("{'type':'i8','shape':[0],'scale':[-1,'inf'],'zero_point':["
                                "5000000000],'axis':-3,'data':[]}"),
                     "'scale':[-1.0,'inf'],'zero_point':[2147483647,2147483647],'axis':-3");
#define HUGE_TENSOR "{'type':'f32','shape':[4294967296,4294967296]}"
    expect_unchanged(CASE("dequantize", HUGE_TENSOR, HUGE_TENSOR) ",'error':'overflow'}\n");
}

Test(jsonl, bad_cases_are_refused_with_line_field_and_cause)
{
    static const char *const rows[][2] = {
        {LIST("i8", 2, "1,128"), "v.jsonl:1: inputs[0].data[1]: must be an integer in -128..127"},
        {LIST("i64", 1, "9223372036854775808"), "data[0]: must be an integer"},
        {LIST("i8", 1, "1.5"), "not 1.5"},
        {LIST("f32", 1, "'0x7c01'"), "8 hex digits"},
        {LIST("f32", 1, "NaN"), "write the strings"},
        {LIST("i8", 1000, "1"), "has 1 entries, but the shape has 1000"},
        {LIST("i8", -1, ""), "shape[0]: must be"},
        {WITH_INPUT(HUGE_TENSOR), "limit of 256 MiB"},
        {WITH_INPUT("{'type':'i8','shape':[1]}"), "inputs[0].data: is missing"},
        {WITH_INPUT("{'type':'i8','shape':[1,1,1,1,1,1,1,1,1]}"), "rank 9"},
        {WITH_INPUT("{'type':'i8','shape':[],'scale':[1],'zero_point':[]}"), "zero_point: has 0"},
        {WITH_INPUT(SCALAR "," SCALAR), "dequantize takes 1, not 2"},
        {CASE("dequantize", SCALAR, "{'type':'i8','shape':[999999999]}") ",'error':'shape'}",
         "outputs[0].shape: [999999999]"},
        {CASE("dequantize", SCALAR, SCALAR) ",'error':'scale'}", "has no expected data"},
        {CASE("dequantize", SCALAR, SCALAR) ",'error':'ok'}", "error: must be"},
        {"{'format':2}", "format 2 is newer"},
        {"{'format':1,'format':1}", "duplicate"},
        {"[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[", "nest deeper"},
        {"[]", "one JSON object"},
    };
    for (size_t i = 0; i < QX_COUNT_OF(rows); i++) {
        expect_rewritten(rows[i][0], rows[i][1]);
    }
    expect_success("head -c 67108865 /dev/zero | tr '\\0' ' ' >long");
    expect_contains(rewrite_file("long"), "long:1: the line is longer than the limit of 64 MiB");
}

Test(jsonl, data_can_come_from_a_file_beside_the_vectors)
{
    FILE *stream = fopen("t.npy", "wb");
    cr_assert_not_null(stream);
    tensor_file_write(stream,
                      &(qx_tensor){.type = QX_I8, .shape = {1, {3}}, .data = (int8_t[]){-8, 0, 7}});
    fclose(stream);
    expect_rewritten(WITH_INPUT("{'type':'u8','shape':[3],'file':'t.npy'}"), "holds i8, not u8");
    expect_rewritten(WITH_INPUT("{'type':'i8','shape':[4],'file':'t.npy'}"), "has shape [3]");
    expect_rewritten(WITH_INPUT("{'type':'i4','shape':[3],'file':'t.npy'}"),
                     LIST("i4", 3, "-8,0,7"));
    expect_success("mkdir sub && mv t.npy v.jsonl sub");
    expect_contains(rewrite_file("sub/v.jsonl"), "[-8,0,7]");
}

Test(jsonl, every_peer_case_is_read_and_a_second_writing_changes_nothing)
{
    expect_success("cat '" SOURCE_DIR "'/vectors/peer/*.jsonl >all");
    rewrite_file("all");
    expect_success("test $(wc -l <copy) = $(wc -l <all) && grep -v '^unknown' copy >known");
    cr_expect(strcmp(rewrite_file("known"), read_file("known", NULL)) == 0);
}
