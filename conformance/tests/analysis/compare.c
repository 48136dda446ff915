// qx compare.
#include "command.h"
#include "core/elements.h"
#include "core/names.h"
#include "formats/tensor_file.h"

TestSuite(compare, .init = enter_scratch, .fini = leave_scratch);

#define ROWS 5
#define COLUMNS 6
#define CHANNELS 7
#define COUNT ((size_t)ROWS * COLUMNS * CHANNELS)

static const qx_shape image = {4, {1, ROWS, COLUMNS, CHANNELS}};

static void save(const char *path, qx_type type, qx_shape shape, const void *data)
{
    FILE *stream = fopen(path, "wb");
    cr_assert_not_null(stream);
    tensor_file_write(stream, &(qx_tensor){.type = type, .shape = shape, .data = (void *)data});
    cr_assert_eq(fclose(stream), 0);
}

static const char *mismatch(const char *words)
{
    const outcome result = shell("qx compare %s", words);
    cr_expect_eq(result.status, 1, "%s: %s%s", words, result.out, result.err);
    return result.out;
}

static int right(size_t i)
{
    return (int)((i * i * 31 + i * 17) % 199) - 99;
}

static int in_one_channel(size_t i)
{
    return right(i) + (i % CHANNELS == 2 ? (int)i % 5 + 1 : 0);
}

static int in_the_tail(size_t i)
{
    return i >= COUNT - 18 ? 0 : right(i);
}

static int in_the_last_channels(size_t i)
{
    return i % CHANNELS >= 4 ? 0 : right(i);
}

static int on_the_border(size_t i)
{
    const size_t row = i / CHANNELS / COLUMNS;
    const size_t column = i / CHANNELS % COLUMNS;
    return right(i) + (row == 0 || column == COLUMNS - 1 ? (int)i % 3 : 0);
}

static int channels_first(size_t i)
{
    return right(i % (COUNT / CHANNELS) * CHANNELS + i / (COUNT / CHANNELS));
}

static int one_low_if_negative(size_t i)
{
    return right(i) - (right(i) < 0 && i % 2 == 0);
}

static int negated(size_t i)
{
    return -right(i);
}

static int offset_by_128(size_t i)
{
    return right(i) + (right(i) < 0 ? 128 : -128);
}

static int late(size_t i)
{
    return i < 2 ? 0 : right(i - 2);
}

static int scattered(size_t i)
{
    return right(i) + (i % 11 == 3 ? (int)i % 4 * 2 - 3 : 0);
}

static const char *report_on(int (*wrong)(size_t))
{
    int8_t got[COUNT];
    int8_t want[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        got[i] = (int8_t)wrong(i);
        want[i] = (int8_t)right(i);
    }
    write_file("got.bin", got, COUNT);
    save("want.npy", QX_I8, image, want);
    return mismatch("got.bin want.npy");
}

Test(compare, each_kind_of_fault_has_its_pattern_and_scattered_ones_have_none)
{
    expect_contains(report_on(in_one_channel), "only in channel 2 (axis 3)");
    expect_contains(report_on(in_the_tail), "only in the last 18 elements");
    expect_contains(report_on(in_the_tail), "got is always 0 there");
    expect_contains(report_on(in_the_last_channels), "only in the last 3 of 7 channels");
    expect_contains(report_on(on_the_border), "only on the border of axes 1 and 2");
    expect_contains(report_on(channels_first), "order [0, 3, 1, 2] (as from NHWC to NCHW)");
    expect_contains(report_on(one_low_if_negative), "differ, all by 1\nPattern: got is want - 1\n");
    expect_contains(report_on(one_low_if_negative), "only where want is negative");
    expect_contains(report_on(negated), "the sign is flipped");
    expect_contains(report_on(offset_by_128), "an offset of 128");
    expect_contains(report_on(late), "2 elements late");
    cr_expect_null(strstr(report_on(scattered), "Pattern"), "%s", report_on(scattered));
}

Test(compare, differences_stand_among_their_neighbours)
{
    save("want.npy", QX_I8, (qx_shape){2, {2, 5}}, (int8_t[]){0, 1, 2, 3, 4, 5, 6, 7, 8, -9});
    write_text("got.txt", "1 1 2 3 4 5 6 7 8 250\n");
    cr_expect_str_eq(mismatch("got.txt want.npy"),
                     "got   got.txt: i8 [2, 5] (type and shape from want)\n"
                     "want  want.npy: i8 [2, 5]\n"
                     "2 of 10 elements differ: 1 by 1, 1 by 3\n\n"
                     "  index   got  want  got - want\n"
                     "> [0, 0]    1     0  +1\n"
                     "  [0, 1]    1     1\n"
                     "  [0, 2]    2     2\n"
                     "  ...\n"
                     "  [1, 2]    7     7\n"
                     "  [1, 3]    8     8\n"
                     "> [1, 4]   -6    -9  +3\n");
    const char *json = mismatch("got.txt want.npy --json --show 1");
    expect_contains(json, "\"compared\":10,\"differing\":2,\"widest\":3,");
    expect_contains(json, "\"differences\":[\n{\"index\":[0, 0],\"got\":1,\"want\":0}]}\n");
}

Test(compare, floats_are_equal_only_in_the_same_bits)
{
    const qx_shape pair = {1, {2}};
    save("a.npy", QX_F32, pair, (uint32_t[]){0x7fc00000, 0});
    save("zero.npy", QX_F32, pair, (uint32_t[]){0x7fc00000, 0x80000000});
    save("nan.npy", QX_F32, pair, (uint32_t[]){0x7fc00001, 0});
    expect_contains(expect_success("qx compare a.npy - <a.npy"),
                    "All 2 elements have the same bits");
    expect_contains(mismatch("zero.npy a.npy"), "only in the sign of zero");
    expect_contains(mismatch("zero.npy a.npy"), "-0.0 0x80000000");
    expect_contains(mismatch("nan.npy a.npy"),
                    "1 with a NaN\nPattern: only in the sign or payload");
    expect_contains(mismatch("nan.npy a.npy --json"),
                    "\"got\":\"nan\",\"got_bits\":\"0x7fc00001\"");
    save("tenth.npy", QX_F32, pair, (float[]){0.1F, 1});
    expect_success("echo 0.1f, 1 | qx compare - tenth.npy");
    expect_contains(mismatch("txt:- tenth.npy <<E\n0.1 1.0000001\nE"), "by 1 ulp");
}

Test(compare, other_types_and_shapes_are_explained)
{
    save("i8.npy", QX_I8, (qx_shape){2, {2, 3}}, (int8_t[]){-1, 2, 3, 4, 5, 6});
    save("u8.npy", QX_U8, (qx_shape){2, {2, 3}}, (uint8_t[]){127, 130, 131, 132, 133, 134});
    save("i16.npy", QX_I16, (qx_shape){2, {2, 3}}, (int16_t[]){-1, 2, 3, 4, 5, 6});
    save("turned.npy", QX_I8, (qx_shape){2, {3, 2}}, (int8_t[]){-1, 4, 2, 5, 3, 6});
    save("batch.npy", QX_I8, (qx_shape){3, {1, 2, 3}}, (int8_t[]){-1, 2, 3, 4, 5, 6});
    write_text("short.txt", "-1 2 3 4");
    write_text("empty.txt", "");
    expect_success("qx compare batch.npy i8.npy");
    expect_contains(mismatch("u8.npy i8.npy"), "got is want + 128: the offset between i8 and u8");
    expect_contains(mismatch("i16.npy i8.npy"), "The types differ");
    expect_contains(mismatch("turned.npy i8.npy"), "transposed, with its axes in the order [1, 0]");
    expect_contains(mismatch("short.txt i8.npy"), "got has 4 elements and want 6");
    expect_contains(mismatch("short.txt i8.npy"), "Those 4 elements are equal");
    expect_refusal("qx compare empty.txt i8.npy", "empty.txt");
}

Test(compare, raw_bytes_need_a_type_from_somewhere)
{
    write_file("a.bin", "\1\2\3\4", 4);
    write_file("b.bin", "\2\1\4\3", 4);
    expect_refusal("qx compare a.bin b.bin", "--input-type");
    expect_contains(mismatch("a.bin b.bin --input-type i16"), "2 of 2 elements differ");
    expect_contains(mismatch("a.bin b.bin --input-type u8 --shape 2x2"), "u8 [2, 2]");
    expect_success("cp a.bin a.u8 && qx compare a.bin a.u8");
    expect_refusal("qx compare a.u8 b.bin --shape 5",
                   "has 4 bytes, but that tensor, u8 [5], takes 5");
    expect_refusal("qx compare a.u8 b.bin --shape 2,-2", "--shape must be");
    expect_refusal("qx compare - csv:-", "only one");
}

Test(compare, the_other_shape_shows_that_a_counting_column_is_data)
{
    write_text("a.csv", "0,5\n1,7\n2,9\n3,1\n");
    write_text("all.h", "int8_t a[4][2] = {{0, 5}, {1, 7}, {2, 9}, {3, 1}};");
    write_text("last.h", "int8_t a[4] = {5, 7, 9, 1};");
    expect_success("qx compare a.csv all.h && qx compare all.h a.csv --input-type i8");
    expect_refusal("qx compare a.csv last.h", "a.csv:1");
}

Test(compare, lines_that_are_the_other_sides_columns_are_not_rewrapped)
{
    write_text("tall.csv", "5,7\n9,4\n6,8\n");
    write_text("wide.csv", "5,7,9\n4,6,8\n");
    write_text("wide.h", "int8_t a[1][2][3] = {{{5, 7, 9}, {4, 6, 8}}};");
    write_text("flat.h", "int8_t a[6] = {5, 7, 9, 4, 6, 8};");
    expect_contains(mismatch("tall.csv wide.h"), "The shapes differ");
    expect_contains(mismatch("wide.csv tall.csv"), "The shapes differ");
    expect_success("qx compare wide.csv wide.h && qx compare tall.csv flat.h");
}

Test(compare, integers_that_no_double_holds_are_not_set_against_floats)
{
    write_text("a.h", "int64_t a[] = {9007199254740993};");
    write_text("b.h", "double b[] = {9007199254740992.0};");
    expect_refusal("qx compare a.h b.h", "a.h: element 0 is beyond 2^53");
}
