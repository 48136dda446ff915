// Tensor files of every format: how they are named and told apart, and the commands that take them.
#include "base/output_file.h"
#include "command.h"
#include "core/elements.h"
#include "core/names.h"
#include "formats/tensor_file.h"
#include "models.h"

static arena memory;
static problem trouble;

static void finish(void)
{
    arena_clear(&memory);
    leave_scratch();
}

TestSuite(formats, .init = enter_scratch, .fini = finish);

#define TWO_INPUTS "qx run " OUR_MODELS "/two-inputs.tflite "

static void save(const char *spelled, const qx_tensor *tensor)
{
    tensor_output output;
    cr_assert(tensor_output_open(&output, spelled, TENSOR_RAW, &memory, &trouble) &&
                  tensor_output_write(&output, tensor, &trouble) && output_commit(&trouble),
              "%s", trouble.text);
}

Test(formats, a_name_has_a_format_in_front_and_a_tensor_behind)
{
    expect_success("touch csv:odd a.npz:b model && mkdir run:1 x.c:y");
    static const struct {
        const char *spelled;
        const char *path;
        const char *member;
        tensor_format format;
    } rows[] = {
        {"x.NPY", "x.NPY", "", TENSOR_NPY},
        {"csv:-", "-", "", TENSOR_CSV},
        {"npz:-:w", "-", "w", TENSOR_NPZ},
        {"hex:x.txt", "x.txt", "", TENSOR_HEX},
        {"w.npz:dense/kernel:0", "w.npz", "dense/kernel:0", TENSOR_NPZ},
        {"model:fc.c", "model", "fc.c", TENSOR_FORMAT_UNKNOWN},
        {"csv:odd", "csv:odd", "", TENSOR_FORMAT_UNKNOWN},
        {"a.npz:b", "a.npz:b", "", TENSOR_FORMAT_UNKNOWN},
        {"run:1/new.bin", "run:1/new.bin", "", TENSOR_RAW},
        {"x.c:y/new.csv", "x.c:y/new.csv", "", TENSOR_CSV},
        {"at-12:30.mem", "at-12:30.mem", "", TENSOR_HEX},
    };
    for (size_t i = 0; i < QX_COUNT_OF(rows); i++) {
        tensor_name name;
        cr_assert(tensor_name_parse(rows[i].spelled, &memory, &name, &trouble), "%s", trouble.text);
        cr_expect_str_eq(name.path, rows[i].path);
        cr_expect_str_eq(name.member != NULL ? name.member : "", rows[i].member);
        cr_expect_eq(name.format, rows[i].format, "%s", rows[i].spelled);
    }
}

Test(formats, every_type_comes_back_from_every_format)
{
    static const char *const names[] = {"t.npy", "t.bin", "t.csv", "t.txt", "t.h", "t.hex"};
    uint8_t bytes[6 * 8];
    for (size_t i = 0; i < sizeof bytes; i++) {
        bytes[i] = (uint8_t)(i * 149 + 7) & 0xbf; // no NaN
    }
    for (qx_type type = QX_F64; type <= QX_I4; type++) {
        const qx_tensor sent = {
            type, {2, {2, 3}}, .data = arena_copy(&memory, bytes, sizeof bytes, 1)};
        for (size_t i = type == QX_BF16; i < QX_COUNT_OF(names); i++) {
            save(names[i], &sent);
            qx_tensor back;
            const tensor_request request = {.type = type, .shape = &sent.shape};
            cr_assert(tensor_load(names[i], &request, 1 << 20, &memory, &back, &trouble), "%s",
                      trouble.text);
            cr_expect_arr_eq(back.data, bytes, qx_bytes_of(type, 6), "%s of %s", names[i],
                             qx_type_name(type));
        }
    }
}

Test(formats, text_is_not_taken_for_bytes_because_its_size_fits)
{
    expect_success("printf '1 2\\n' >a.bin && cp a.bin a && cp a.bin a.raw && echo 0 0 0 0 >zero");
    expect_refusal(TWO_INPUTS "--input a.bin --input zero",
                   "a.bin: is named like raw bytes, but reads as text");
    expect_refusal(TWO_INPUTS "--input a --input zero", "qx: a:");
    expect_refusal(TWO_INPUTS "--input - --input zero <a", "qx: standard input:");
    expect_contains(expect_success(TWO_INPUTS "--input raw:a.bin --input zero"), ": 49 32 50 10 ");
    expect_contains(expect_success(TWO_INPUTS "--input a.raw --input zero"), ": 49 32 50 10 ");
    expect_refusal("printf '\\1\\2\\3\\4' >b.txt; " TWO_INPUTS "--input b.txt --input zero",
                   "qx: b.txt:");
}

Test(formats, bytes_are_not_taken_for_text_because_they_are_printable)
{
    uint8_t dark[768];
    for (size_t i = 0; i < sizeof dark; i++) {
        dark[i] = (uint8_t)(32 + i * i % 61);
    }
    write_file("dark.bin", dark, sizeof dark);
    expect_success("qx run " SAMPLE_MODEL " --input raw:dark.bin >want && "
                   "qx run " SAMPLE_MODEL " --input dark.bin | cmp - want && "
                   "qx run " SAMPLE_MODEL " --input - <dark.bin | cmp - want");
}

Test(formats, a_model_takes_a_sample_or_a_data_set_in_every_format)
{
    expect_success("cp " SAMPLE_INPUT " 1.bin && head -c 768 " SAMPLE_MODEL
                   " | cat 1.bin - >2.bin");
    for (size_t samples = 1; samples <= 2; samples++) {
        const char *raw = samples == 1 ? "1.bin" : "2.bin";
        const qx_tensor set = {
            QX_I8, {4, {samples, 16, 16, 3}}, .data = (void *)read_file(raw, NULL)};
        for (const char *const *name =
                 (const char *const[]){"x.csv", "x.txt", "x.c", "x.hex", NULL};
             *name != NULL; name++) {
            save(*name, &set);
        }
        const outcome result =
            shell("qx run " SAMPLE_MODEL " --input %s -o want && od -An -v -td1 %s >x.log && "
                  "for x in x.csv x.txt x.c x.hex x.log - hex:x.hex; do "
                  "qx run " SAMPLE_MODEL " --input $x -o - <x.csv | cmp - want || exit; done",
                  raw, raw);
        cr_expect_eq(result.status, 0, "%zu samples: %s%s", samples, result.out, result.err);
    }
    expect_refusal("qx gen --model " SAMPLE_MODEL " --input x.csv", "x.csv");
}

Test(formats, integers_in_text_are_codes_and_fractions_are_real_values)
{
    // The scales are 1, and the zero points 0.
    expect_success("echo 1 2 255 4 >codes.txt && echo 0.6,1.5,-1.2,300 >reals.csv && "
                   "echo 1.0 2.0 3.0 4.0 >either.txt && echo 0 0 0 0 >zero.txt");
    expect_contains(expect_success(TWO_INPUTS "--input codes.txt --input zero.txt --input-type i8"),
                    ": 1 2 -1 4 ");
    expect_contains(expect_success(TWO_INPUTS "--input reals.csv --input zero.txt"),
                    ": 1 2 -1 127 ");
    expect_contains(
        expect_success(TWO_INPUTS "--input codes.txt --input zero.txt --input-type f32"),
        ": 1 2 127 4 ");
    expect_refusal("echo 1 nan 3 4 | " TWO_INPUTS "--input - --input zero.txt",
                   "has floats but no fraction");
    expect_refusal(TWO_INPUTS "--input either.txt --input zero.txt",
                   "--input-type f32 or --input-type i8");
}

Test(formats, a_data_set_in_doubt_is_refused_with_advice_that_works)
{
    const char *const run = TWO_INPUTS "--input x.csv --input x.csv -o csv:- -o /dev/null";
    write_text("x.csv", "0,5\n0,5\n0,5\n0,5\n");
    expect_refusal(run, "x.csv:1: a comma may be a decimal comma");
    expect_refusal(run, "start the file with the line '# tensor: i8 [N, 4]'");
    write_text("x.csv", "# tensor: i8 [3, 4]\n0,5\n0,5\n0,5\n0,5\n0,5\n0,5\n");
    cr_expect_str_eq(expect_success(run), "0,10,0,10\n0,10,0,10\n0,10,0,10\n");
    expect_refusal("(seq -s, 0 767; yes 0.5 | head -768 | paste -sd,) | qx run " SAMPLE_MODEL
                   " --input -",
                   "input:1: the first row counts up from 0, so it may be a header");
}

Test(formats, a_column_of_labels_does_not_shift_the_samples)
{
    expect_refusal("yes 1,2,3,4,9 | head -4 >x.csv; " TWO_INPUTS "--input x.csv --input x.csv",
                   "x.csv: has 5 values a line, but a sample has 4");
}

Test(formats, a_data_sets_outputs_are_written_in_every_format)
{
    write_text("x.csv", "1,2,3,4\n5,6,7,-8\n");
    cr_expect_str_eq(expect_success(TWO_INPUTS "--input x.csv --input x.csv -o csv:- -o /dev/null"),
                     "2,4,6,8\n10,12,14,-16\n");
    expect_success(
        "for y in want.npy y.bin y.txt y.hex y.c:sums; do " TWO_INPUTS
        "--input x.csv --input x.csv -o $y -o /dev/null && qx compare $y want.npy || exit; done");
    expect_contains(read_file("y.c", NULL), " sums[");
    expect_refusal("qx run " SAMPLE " -o y.f32", "its ending says f32, but it would hold i8");
    expect_refusal("qx run " SAMPLE " -o y.npz", "isn't written as an archive");
    expect_refusal(TWO_INPUTS "--input csv:x.csv --input txt:x.csv -o npy:x.csv -o z",
                   "would be overwritten");
}

Test(formats, a_dump_is_written_and_read_in_every_format)
{
    expect_success("qx run " SAMPLE " --dump d && qx diff " SAMPLE " --against d >want && "
                   "for f in npy csv txt c hex; do rm -r d; qx run " SAMPLE " --dump $f:d && "
                   "ls d/tensor-*.$f && qx diff " SAMPLE " --against d | cmp - want || exit; done");
    expect_success("rm -r d; qx run " SAMPLE
                   " --dump csv:d && for x in d/*; do mv $x ${x%.csv}.out; "
                   "echo junk >$x.orig; done && qx diff " SAMPLE " --against d | cmp - want");
}

Test(formats, an_archive_stands_for_a_dump_folder)
{
    static const char header[] =
        "{\"tensor-28\":{\"dtype\":\"I8\",\"shape\":[10],\"data_offsets\":[0,10]}}";
    write_file("length", (uint8_t[8]){sizeof header - 1}, 8);
    write_text("header", header);
    expect_success("qx run " SAMPLE " -o y && cat length header y >d.safetensors");
    expect_contains(expect_success("qx diff " SAMPLE " --against d.safetensors"), "14 not dumped");
    expect_refusal("sed s/28/27/ header | sed s/I8/U8/ | cat length - y | qx diff " SAMPLE
                   " --against safetensors:-",
                   "standard input: tensor-27: holds u8, not i8");
}
