// Reading .safetensors files.
#include "made_files.h"

TestSuite(safetensors, .init = enter_scratch, .fini = leave_scratch);

static void make_every_type(const char *path)
{
    MAKE(path, {"f64", "F64", "", BYTES(double, 0.1)}, {"f32", "F32", "2,1", BYTES(float, 1, -2)},
         {"u8", "U8", "1", BYTES(uint8_t, 200)}, {"f16", "F16", "1", BYTES(uint16_t, 0x3c00)},
         {"bf16", "BF16", "1", BYTES(uint16_t, 0x3f80)}, {"none", "I32", "3,0", NULL, 0},
         {"i64", "I64", "1", BYTES(int64_t, -5)}, {"bool", "BOOL", "2", BYTES(uint8_t, 1, 0)},
         {"u16", "U16", "3", BYTES(uint16_t, 65535, 1, 2)},
         {"u32", "U32", "2", BYTES(uint32_t, 7, UINT32_MAX)},
         {"u64", "U64", "1", BYTES(uint64_t, INT64_MAX)});
}

Test(safetensors, each_type_is_read_by_name_and_unsigned_ones_are_widened)
{
    make_every_type("m");
    expect_tensor("m", "f64", QX_F64, "[]", BYTES(double, 0.1));
    expect_tensor("m", "f32", QX_F32, "[2, 1]", BYTES(float, 1, -2));
    expect_tensor("m", "f16", QX_F16, "[1]", BYTES(uint16_t, 0x3c00));
    expect_tensor("m", "bf16", QX_BF16, "[1]", BYTES(uint16_t, 0x3f80));
    expect_tensor("m", "none", QX_I32, "[3, 0]", "", 0);
    expect_tensor("m", "u8", QX_U8, "[1]", BYTES(uint8_t, 200));
    expect_tensor("m", "i64", QX_I64, "[1]", BYTES(int64_t, -5));
    expect_tensor("m", "bool", QX_U8, "[2]", BYTES(uint8_t, 1, 0));
    expect_tensor("m", "u16", QX_I32, "[3]", BYTES(int32_t, 65535, 1, 2));
    expect_tensor("m", "u32", QX_I64, "[2]", BYTES(int64_t, 7, UINT32_MAX));
    expect_tensor("m", "u64", QX_I64, "[1]", BYTES(int64_t, INT64_MAX));
}

Test(safetensors, a_tensor_that_cannot_be_read_does_not_hinder_the_others)
{
    MAKE("m", {"large", "U8", "5000000000", NULL, 5000000000}, {"f8", "F8_E4M3", "2", NULL, 2},
         {"new", "F4", "2", NULL, 1}, {"u64", "U64", "1", BYTES(uint64_t, UINT64_MAX)},
         {"last", "I8", "1", BYTES(int8_t, -3)});
    expect_tensor("m", "last", QX_I8, "[1]", BYTES(int8_t, -3));
    expect_unreadable("m", "large", "tensor 'large': shape [5000000000] of u8 takes more than");
    expect_unreadable("m", "f8", "holds F8_E4M3");
    expect_unreadable("m", "new", "holds F4");
    expect_unreadable("m", "u64", "element 0 is 18446744073709551615, outside i64");
}

Test(safetensors, a_wrong_name_gets_the_nearest_and_some_others)
{
    make_every_type("m");
    expect_unreadable("m", "boool",
                      "did you mean 'bool'? (there are: f64, f32, u8, f16, bf16 and 6 more)");
    expect_unreadable("m", NULL, "holds 11 tensors; name one as FILE:TENSOR");
    MAKE("one", {"only", "I8", "", BYTES(int8_t, 4)});
    expect_tensor("one", NULL, QX_I8, "[]", BYTES(int8_t, 4));
}

#define ENTRY(name, dtype, dims, offsets)                                                          \
    "'" name "':{'dtype':'" dtype "','shape':[" dims "],'data_offsets':[" offsets "]}"
#define ONLY(dtype, dims, offsets) "{" ENTRY("a", dtype, dims, offsets) "}"

Test(safetensors, a_header_that_disagrees_with_itself_or_the_file_is_refused)
{
    static const struct {
        const char *header;
        size_t data_bytes;
        const char *message;
    } rows[] = {
        {"{}", 0, "holds no tensors"},
        {"[]", 0, "not a .safetensors file"},
        {"{'a':}", 0, "bad JSON near byte 14"},
        {"{'a':1}", 0, "tensor 'a': needs a dtype"},
        {"{'__metadata__':{'a':1}}", 0, "must map names to strings"},
        {ONLY("F32", "2", "0,8"), 7, "is cut short: its tensors take 8 bytes, but there are 7"},
        {ONLY("F32", "2", "0,8"), 9, "is too long"},
        {ONLY("F32", "3", "0,8"), 8, "takes 12 bytes, but its data_offsets span 8"},
        {ONLY("F32", "2", "4,12"), 12, "leaves a gap"},
        {ONLY("F32", "2", "8,0"), 8, "0 <= begin <= end"},
        {ONLY("F32", "2", "-8,0"), 8, "0 <= begin <= end"},
        {ONLY("F32", "2", "0,18446744073709551624"), 8, "too big"},
        {ONLY("F32", "-2", "0,8"), 8, "dimension 0 of its shape is not a size"},
        {ONLY("F32", "1,2.0", "0,8"), 8, "dimension 1 of its shape is not a size"},
        {ONLY("F32", "4294967296,4294967296", "0,0"), 0, "overflows"},
        {ONLY("F32", "4611686018427387904", "0,0"), 0, "overflows"},
        {ONLY("I8", "1,1,1,1,1,1,1,1,1", "0,1"), 1, "rank is above the limit of 8"},
        {"{" ENTRY("a", "I8", "2", "0,2") "," ENTRY("b", "I8", "2", "1,3") "}", 3, "overlaps"},
        {"{" ENTRY("a", "I8", "1", "0,1") "," ENTRY("a", "I8", "1", "1,2") "}", 2, "duplicate"},
    };
    for (size_t i = 0; i < QX_COUNT_OF(rows); i++) {
        make_with_header("m", rows[i].header, rows[i].data_bytes);
        expect_unreadable("m", "a", rows[i].message);
    }
    write_file("m", "\1\0\0\1\0\0\0\0{}", 10);
    expect_unreadable("m", "a", "claims 16777217 bytes, above the limit of 16 MiB");
    write_text("m", "version https://git-lfs.github.com/spec/v1\n");
    expect_unreadable("m", "a", "Git LFS pointer");
}

Test(safetensors, a_header_of_countless_values_is_refused_before_it_is_parsed)
{
    arena memory = {0};
    const size_t length = 2000000;
    char *header = memset(arena_take(&memory, length + 1, 1), '{', length);
    make_with_header("m", header, 0);
    arena_clear(&memory);
    expect_unreadable("m", "a", "more JSON values than the limit of 1600000");
}

Test(safetensors, cut_and_changed_files_do_no_harm)
{
    make_every_type("m");
    expect_damage_is_survived("m");
}
