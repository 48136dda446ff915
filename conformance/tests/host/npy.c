// .npy files: NumPy's bytes out, and its variants in.
#include "command.h"
#include "core/names.h"
#include "formats/tensor_file.h"

TestSuite(npy, .init = enter_scratch, .fini = leave_scratch);

#define HEADER(descr, order, shape)                                                                \
    "{'descr': " descr ", 'fortran_order': " order ", 'shape': " shape ", }"

static void write_npy(int version, const char *header, const char *data, size_t size)
{
    FILE *stream = fopen("t.npy", "wb");
    cr_assert_not_null(stream);
    fprintf(stream, "\x93NUMPY%c%c%c%c", version, 0, (int)strlen(header), 0);
    fwrite("\0\0", 1, version == 1 ? 0 : 2, stream);
    fputs(header, stream);
    fwrite(data, 1, size, stream);
    fclose(stream);
}

static void expect_unreadable(const char *message)
{
    arena memory = {0};
    qx_tensor tensor;
    problem trouble = {""};
    cr_expect_not(tensor_file_read("t.npy", 1 << 20, &memory, &tensor, &trouble));
    expect_contains(trouble.text, message);
    arena_clear(&memory);
}

Test(npy, every_version_reads_big_endian_fortran_data)
{
    for (int version = 1; version <= 3; version++) {
        write_npy(version, HEADER("'>i2'", "True", "(2, 3)"), "\0\1\0\4\0\2\0\5\0\3\1\0", 12);
        arena memory = {0};
        qx_tensor tensor;
        problem trouble;
        cr_assert(tensor_file_read("t.npy", 12, &memory, &tensor, &trouble), "%s", trouble.text);
        cr_expect(tensor.type == QX_I16 && qx_same_shape(&tensor.shape, &(qx_shape){2, {2, 3}}));
        cr_expect_arr_eq(tensor.data, ((int16_t[]){1, 2, 3, 4, 5, 256}), 12);
        arena_clear(&memory);
    }
}

static void expect_read_as(qx_type type, const void *data, size_t bytes)
{
    arena memory = {0};
    qx_tensor tensor;
    problem trouble;
    cr_assert(tensor_file_read("t.npy", bytes, &memory, &tensor, &trouble), "%s", trouble.text);
    cr_assert_eq(tensor.type, type);
    cr_expect_arr_eq(tensor.data, data, bytes);
    cr_expect_not(tensor_file_read("t.npy", bytes - 1, &memory, &tensor, &trouble));
    arena_clear(&memory);
}

Test(npy, bool_and_unsigned_types_keep_their_values)
{
    write_npy(1, HEADER("'|b1'", "False", "(2,)"), "\1\0", 2);
    expect_read_as(QX_U8, (uint8_t[]){1, 0}, 2);
    write_npy(1, HEADER("'>u2'", "True", "(2, 2)"), "\xff\xfe\0\3\0\2\x80\0", 8);
    expect_read_as(QX_I32, (int32_t[]){65534, 2, 3, 32768}, 16);
    write_npy(1, HEADER("'<u4'", "False", "(1,)"), "\xfe\xff\xff\xff", 4);
    expect_read_as(QX_I64, (int64_t[]){4294967294}, 8);
    write_npy(1, HEADER("'<u8'", "False", "(1,)"), "\xff\xff\xff\xff\xff\xff\xff\x7f", 8);
    expect_read_as(QX_I64, (int64_t[]){INT64_MAX}, 8);
    write_npy(1, HEADER("'<u8'", "False", "(1,)"), "\0\0\0\0\0\0\0\x80", 8);
    expect_unreadable("element 0 is 9223372036854775808, outside i64");
}

Test(npy, the_header_is_numpys_and_every_truncation_is_refused)
{
    FILE *stream = fopen("whole.npy", "wb");
    cr_assert_not_null(stream);
    tensor_file_write(
        stream, &(qx_tensor){.type = QX_I4, .shape = {1, {3}}, .data = (uint8_t[]){0x78, 0x0f}});
    fclose(stream);
    char want[132];
    snprintf(want, sizeof want, "\x93NUMPY\1%cv%c%-117s\n\xf8\x07\xff", 0, 0,
             HEADER("'|i1'", "False", "(3,)"));
    size_t size = 0;
    const char *bytes = read_file("whole.npy", &size);
    cr_assert_eq(size, 131);
    cr_expect_arr_eq(bytes, want, size);
    for (size_t length = 0; length < size; length++) {
        write_file("t.npy", bytes, length);
        expect_unreadable(length < 6 ? "t.npy: is " : "t.npy: is cut short");
    }
}

Test(npy, what_is_not_one_array_of_numbers_is_refused_by_cause)
{
    static const char *const rows[][2] = {
        {HEADER("'|O'", "False", "(1,)"), "pickled"},
        {HEADER("[('a', '<f4')]", "False", "(1,)"), "structured"},
        {HEADER("'<c8'", "False", "(1,)"), "type '<c8'"},
        {HEADER("'<f4'", "False", "(1000000000000,)"), "needs 4000000000000 bytes"},
        {HEADER("'<f4'", "False", "(4294967296, 4294967296)"), "overflows"},
        {HEADER("'<f4'", "False", "(-1,)"), "expected a dimension"},
        {HEADER("'<f4'", "False", "(1,1,1,1,1,1,1,1,1)"), "limit of 8"},
        {HEADER("'|u1'", "False", "(3,)"), "more data"},
        {"{'descr': '<f4', 'shape': (1,)}", "once each"},
    };
    for (size_t i = 0; i < QX_COUNT_OF(rows); i++) {
        write_npy(1, rows[i][0], "abcd", 4);
        expect_unreadable(rows[i][1]);
    }
}
