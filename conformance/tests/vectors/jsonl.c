// Vector files: what the reader takes and refuses, and that the writer's bytes read back.
#include "vectors/jsonl.h"

#include <stdlib.h>

#include "base/arena.h"
#include "command.h"
#include "core/elements.h"
#include "formats/tensor_file.h"
#include "vectors/reply.h"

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
    expect_rewritten(HEAD("dequantize") "'attrs':{'dither':true}}", "unknown attribute dither");
    expect_rewritten(HEAD("activation_range") "'attrs':{'activation':'gelu'}}",
                     "unknown activation gelu");
}

Test(jsonl, a_known_name_in_another_spelling_is_an_error_and_no_skip)
{
    expect_rewritten(CASE("CONV_2D", "", "") "}", "v.jsonl:1: operation 'CONV_2D': write 'conv2d'");
    expect_rewritten(LIST("uint8", 1, "1"), "type 'uint8': write 'u8'");
    expect_rewritten("{'format':1,'id':'a','op':'add','profile':'tflm_f64'}", "write 'tflm-f64'");
    expect_rewritten(HEAD("add") "'attrs':{'activation':'RELU6'}}", "write 'relu6'");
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
    expect_success("(printf '{\"why\":\"'; head -c 134217728 /dev/zero | tr '\\0' x) >long");
    expect_contains(rewrite_file("long"), "the line is longer than the limit of 128 MiB");
}

Test(jsonl, a_misspelled_or_misplaced_key_is_named_with_what_to_write)
{
#define IN_TENSOR(fields) WITH_INPUT("{'type':'i8','shape':[1]," fields "}")
#define CONV(fields) HEAD("conv2d") fields "}"
    static const char *const rows[][2] = {
        {"{'Format':1}", "v.jsonl:1: Format: write 'format'"},
        {CONV("'input':[]"), "input: write 'inputs'"},
        {CONV("'atrs':{}"), "atrs: write 'attrs'"},
        {CONV("'builtin_options':{}"), "builtin_options: write 'attrs'"},
        {CONV("'fused_activation_function':'RELU'"), "write 'activation' in 'attrs'"},
        {CONV("'activaton':'relu'"), "activaton: write 'activation' in 'attrs'"},
        {CONV("'input_offset':1"), "write 'input_offset' in 'params'"},
        {CONV("'zero_point':[1]"), "write 'zero_point' in a tensor"},
        {CONV("'attrs':{'strides':[2,2]}"), "attrs.strides: write 'stride'"},
        {CONV("'attrs':{'dilation_w_factor':2}"), "attrs.dilation_w_factor: write 'dilation'"},
        {CONV("'attrs':{'paddings':'same'}"), "attrs.paddings: write 'padding'"},
        {CONV("'attrs':{'profile':'onnx'}"), "write 'profile' in the case itself"},
        {CONV("'attrs':{'beta':1}"), "attrs.beta: conv2d takes no 'beta'"},
        {CONV("'params':{'stride':[2,2]}"), "params.stride: write 'stride' in 'attrs'"},
        {CONV("'params':{'outputOffset':1}"), "params.outputOffset: write 'output_offset'"},
        {CONV("'params':{'cutoff':1}"), "params.cutoff: conv2d takes no 'cutoff'"},
        {HEAD("mean") "'attrs':{'axis':[1]}}", "attrs.axis: write 'axes'"},
        {HEAD("quantize") "'attrs':{'axis':1}}", "attrs.axis: write 'axis' in a tensor"},
        {IN_TENSOR("'zero-point':[1]"), "inputs[0].zero-point: write 'zero_point'"},
        {IN_TENSOR("'zeroPoint':[1]"), "inputs[0].zeroPoint: write 'zero_point'"},
        {IN_TENSOR("'zp':[1]"), "inputs[0].zp: write 'zero_point'"},
        {IN_TENSOR("'output_zp':[1]"), "inputs[0].output_zp: write 'zero_point'"},
        {IN_TENSOR("'zero_pt':[1]"), "inputs[0].zero_pt: write 'zero_point'"},
        {IN_TENSOR("'out_scale':[1]"), "inputs[0].out_scale: write 'scale'"},
        {IN_TENSOR("'scale':[1],'float_scale':2"), "inputs[0].data: is missing"},
        {CONV("'attrs':{'out_activation':'relu'}"), "attrs.out_activation: write 'activation'"},
        {IN_TENSOR("'sacle':[1]"), "inputs[0].sacle: write 'scale'"},
        {IN_TENSOR("'quantized_dimension':0"), "write 'axis'"},
        {IN_TENSOR("'quantization':{'scale':[1]}"), "quantization: write 'scale', 'zero_point'"},
        {IN_TENSOR("'axis':0,'axis':1"), "duplicate object key near ''axis''"},
        {CONV("'Why':'','eror':'type'") "\n" CONV("'Why':''") "\n" CONV("'stride':[1,1]"),
         "v.jsonl:1: Why: write 'why'; eror: write 'error'; line 3: stride: write 'stride' in"},
    };
    for (size_t i = 0; i < QX_COUNT_OF(rows); i++) {
        expect_rewritten(rows[i][0], rows[i][1]);
    }
}

Test(jsonl, a_users_own_keys_are_allowed)
{
    expect_rewritten(
        CASE("dequantize", "{'type':'f32','shape':[],'data':[1.0],'name':'x','date':1,'index':3}",
             SCALAR) ",'date':1,'meta':{'scale':1},'who':1,'note':1,'term':1,'stage':1,'seed':1,"
                     "'model':1,'layer':1,'hash':1,'tags':[],'comment':1,'value':1,'offset':1,"
                     "'mode':1,'rank':1,'alpha':1,'block_size':1}",
        WITH_INPUT(SCALAR));
}

// A list of `count` entries: `entry`, after as many zeros as it takes.
static const char *ending_in(const char *entry, const char *type, size_t count, arena *memory)
{
    const char *zeros = "";
    for (size_t i = 1; i < count; i++) {
        zeros = arena_print(memory, "%s0 ,\t", zeros);
    }
    return arena_print(memory, WITH_INPUT("{'type':'%s','shape':[%zu],'data':[%s%s]}"), type, count,
                       zeros, entry);
}

Test(jsonl, an_entry_means_the_same_in_a_list_of_any_length)
{
    static const char *const rows[][3] = {
        {"i8", "-128", ",-128]"},
        {"i8", "3.0e1", ",30]"},
        {"i8", "128", "must be an integer in -128..127 (i8), not 128"},
        {"i8", "null", "not null"},
        {"i8", "[1]", "not a list"},
        {"i8", "01", "bad JSON"},
        {"i8", "1.", "bad JSON"},
        {"i8", "1,", "bad JSON"},
        {"i8", "1,2", "entries, but the shape has"},
        {"i8", "'\\u000040 0x1'", "a string holds \\u0000"},
        {"i64", "-9223372036854775808", ",-9223372036854775808]"},
        {"i64", "9223372036854775808", "must be an integer"},
        {"f32", "-0", ",-0.0]"},
        {"f32", "100000000000000000000", ",1e20]"},
        {"f32", "'0x7fc00001'", ",'0x7fc00001']"},
        {"f32", "'-inf'", ",'-inf']"},
        {"f32", "'\\u0069nf'", ",'inf']"},
        {"f32", "NaN", "write the strings"},
        {"f64", "1e999", "1e999"},
        {"f64", "5e-324", ",5e-324]"},
    };
    arena memory = {0};
    for (size_t i = 0; i < QX_COUNT_OF(rows); i++) {
        for (size_t count = 31; count < 37; count++) {
            expect_rewritten(ending_in(rows[i][1], rows[i][0], count, &memory), rows[i][2]);
        }
    }
    const char *line = ending_in("?", "i8", 100, &memory);
    expect_rewritten(line, arena_print(&memory, "near column %zu:", strcspn(line, "?") + 1));
    arena_clear(&memory);
}

static reply_kind read_reply(const char *text, reply *given, arena *memory, problem *trouble)
{
    qx_tensor output = {.type = QX_F32, .shape = {1, {40}}};
    const vector_case asked = {.id = "a", .call = {.output_count = 1, .outputs = &output}};
    char *line = arena_print(memory, "%s", text);
    swap(line, '\'', '"');
    return reply_read(line, &asked, given, memory, trouble);
}

Test(jsonl, a_reply_is_held_to_its_keys_too)
{
#define TEN "1,2,3,4,5,6,7,8,9,10,"
#define DATA "'data':[" TEN TEN TEN "1,2,3,4,5,6,7,NaN,-Infinity,-0]"
    static const char *const rows[][2] = {
        {"{'id':'a','outputs':[{" DATA "}],'Error':'scale'}", "Error: write \"error\""},
        {"{'id':'a','outputs':[{" DATA ",'error':'scale'}]}", "in the reply itself"},
        {"{'id':'a','output':[]}", "output: write \"outputs\""},
        {"{'id':'a'," DATA "}", "data: write \"data\" in an entry of \"outputs\""},
        {"{'ID':'a','unsupported':true}", "ID: write \"id\""},
        {"{'id':'a','error':'type','error':'scale'}", "duplicate"},
    };
    arena memory = {0};
    reply given;
    problem trouble;
    for (size_t i = 0; i < QX_COUNT_OF(rows); i++) {
        const reply_kind kind = read_reply(rows[i][0], &given, &memory, &trouble);
        cr_assert(kind != REPLY_GOOD && kind != REPLY_NOT_AN_OBJECT, "%s", rows[i][0]);
        expect_contains(trouble.text, rows[i][1]);
    }
    cr_assert_eq(read_reply("{'id':'a','cycles':9,'op':'add','outputs':[{'type':'f32'," DATA "}]}",
                            &given, &memory, &trouble),
                 REPLY_GOOD);
    const uint32_t last[] = {0x40e00000, 0x7fc00000, 0xff800000, 0x80000000};
    cr_expect_arr_eq((float *)given.outputs[0] + 36, last, sizeof last);
    arena_clear(&memory);
}

Test(jsonl, the_writer_refuses_a_tensor_that_the_reader_would)
{
    qx_tensor output = {.type = QX_F32, .shape = {1, {(64 << 20) + 1}}};
    const vector_case large = {
        .id = "a", .call = {.op = QX_OP_RESHAPE, .output_count = 1, .outputs = &output}};
    problem trouble;
    cr_assert_not(jsonl_case_fits(&large, &trouble));
    expect_contains(trouble.text, "limit of 256 MiB a tensor");
    output.shape.dims[0]--;
    cr_expect(jsonl_case_fits(&large, &trouble));
}

Test(jsonl, a_line_of_over_64_mib_is_read)
{
    expect_success(
        "python3 -c 'n = 14000000; print(\"\"\"{\"format\":1,\"id\":\"a\",\"op\":\"mean\","
        "\"attrs\":{\"axes\":[0]},\"outputs\":[{\"type\":\"i8\",\"shape\":[1],\"data\":"
        "[0]}],\"inputs\":[{\"type\":\"i8\",\"shape\":[%d],\"data\":[%s7]}]}\"\"\" % "
        "(n, \"-100,\" * (n - 1)))' >large");
    const char *copy = rewrite_file("large");
    cr_assert_gt(strlen(copy), (size_t)64 << 20);
    expect_contains(copy + strlen(copy) - 100, "-100,-100,7]");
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
    expect_rewritten(CASE("dequantize", "{'type':'i8','shape':[3],'scale':[1],'file':'t.npy'}",
                          "{'type':'f32','shape':[3],'data':[0,0,0]}") "}",
                     "-8,0,7");
    expect_refusal("qx eval v.jsonl -o t.npy", "is an input");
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
