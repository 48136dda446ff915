// Reading .npz files.
#include <stdlib.h>
#include <zip.h>

#include "formats/tensor_file.h"
#include "made_files.h"

TestSuite(npz, .init = enter_scratch, .fini = leave_scratch);

// Adds a member whose data is `extra` zeros longer than its tensor.
static void add(const char *path, const char *name, int method, qx_tensor tensor, size_t extra)
{
    char *bytes = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&bytes, &size);
    cr_assert_not_null(stream);
    tensor_file_write(stream, &tensor);
    for (size_t i = 0; i < extra; i++) {
        fputc(0, stream);
    }
    fclose(stream);
    zip_t *zip = zip_open(path, ZIP_CREATE, NULL);
    const zip_int64_t index = zip_file_add(zip, name, zip_source_buffer(zip, bytes, size, 0), 0);
    cr_assert(index >= 0 && zip_set_file_compression(zip, (zip_uint64_t)index, method, 0) == 0);
    cr_assert(zip_close(zip) == 0);
    free(bytes);
}

static int8_t codes[] = {11, 22, 33};
static const qx_tensor three = {.type = QX_I8, .shape = {1, {3}}, .data = codes};

static void make_pair(void)
{
    add("m.npz", "conv/kernel:0.npy", ZIP_CM_DEFLATE,
        (qx_tensor){.type = QX_F32, .shape = {2, {1, 2}}, .data = (float[]){1, -2}}, 0);
    add("m.npz", "codes.npy", ZIP_CM_STORE, three, 0);
}

// Overwrites bytes at `offset` from the first place where the file has `mark`.
static void patch(const char *path, const char *mark, size_t offset, const void *bytes,
                  size_t count)
{
    size_t size = 0;
    const char *sound = read_file(path, &size);
    size_t place = 0;
    while (place < size && strncmp(sound + place, mark, strlen(mark)) != 0) {
        place++;
    }
    cr_assert_leq(place + offset + count, size);
    arena memory = {0};
    char *patched = arena_copy(&memory, sound, size, 1);
    memcpy(patched + place + offset, bytes, count);
    write_file(path, patched, size);
    arena_clear(&memory);
}

Test(npz, stored_and_deflated_members_are_read_by_name)
{
    make_pair();
    expect_tensor("m.npz", "conv/kernel:0", QX_F32, "[1, 2]", BYTES(float, 1, -2));
    expect_tensor("m.npz", "codes", QX_I8, "[3]", BYTES(int8_t, 11, 22, 33));
    expect_unreadable("m.npz", "codes.npy", "did you mean 'codes'?");
    expect_success("cat m.npz | qx dequantize -o y.f32 --scale 2 -- -:codes");
    write_file("want", BYTES(float, 22, 44, 66));
    expect_success("cmp y.f32 want");
}

// With a limit of 0, Python writes every size and offset in the 64-bit fields.
Test(npz, zip64_is_read)
{
    write_file("x.i8", codes, sizeof codes);
    expect_success("qx dequantize x.i8 -o x.npy --scale 1 && python3 -c '\n"
                   "import zipfile\n"
                   "zipfile.ZIP64_LIMIT = zipfile.ZIP_FILECOUNT_LIMIT = 0\n"
                   "with zipfile.ZipFile(\"m.npz\", \"w\", zipfile.ZIP_DEFLATED) as z:\n"
                   "    z.write(\"x.npy\"); z.write(\"x.npy\", \"y.npy\")'");
    expect_tensor("m.npz", "y", QX_F32, "[3]", BYTES(float, 11, 22, 33));
    expect_damage_is_survived("m.npz");
}

Test(npz, changed_data_fails_its_checksum)
{
    make_pair();
    patch("m.npz", "\x0b\x16\x21", 1, BYTES(int8_t, 23));
    expect_unreadable("m.npz", "codes", "tensor 'codes': is damaged: CRC error");
}

Test(npz, bombs_are_refused_without_being_unpacked)
{
    const char *const directory = "PK\1\2";
    const size_t size_field = 24;
    add("large.npz", "a.npy", ZIP_CM_DEFLATE, three, (size_t)2 << 20);
    expect_unreadable("large.npz", "a", "unpacks to 2097283 bytes, above the limit of 1 MiB");
    patch("large.npz", directory, size_field, BYTES(uint8_t, 131, 0, 0, 0));
    expect_unreadable("large.npz", "a", "longer than the zip directory says");
    patch("large.npz", directory, size_field, BYTES(uint8_t, 0, 0, 0, 0x7f));
    expect_unreadable("large.npz", "a", "it claims 2130706432 bytes, packed in");
    add("tail.npz", "a.npy", ZIP_CM_DEFLATE, three, 100000);
    expect_unreadable("tail.npz", "a", "has more data than the 3 bytes");
    patch("tail.npz", directory, 10, BYTES(uint8_t, ZIP_CM_BZIP2));
    expect_unreadable("tail.npz", "a", "zip method 12");
}

Test(npz, two_members_with_one_name_are_refused)
{
    make_pair();
    add("m.npz", "codes", ZIP_CM_STORE, three, 0);
    expect_unreadable("m.npz", "codes", "has two tensors named 'codes'");
}

Test(npz, cut_and_changed_files_do_no_harm)
{
    make_pair();
    expect_damage_is_survived("m.npz");
}
