// Archives made for a test, and reading them back.
#include "made_files.h"

#include <unistd.h>

#include "../../../../vectors/generate/random.h"
#include "formats/tensor_file.h"

#define MAX_BYTES ((size_t)1 << 20)

void make_with_header(const char *path, const char *header, size_t data_bytes)
{
    FILE *stream = fopen(path, "wb");
    cr_assert_not_null(stream);
    const uint64_t length = strlen(header);
    for (size_t i = 0; i < 8; i++) {
        fputc((unsigned char)(length >> 8 * i), stream);
    }
    for (size_t i = 0; i < length; i++) {
        fputc(header[i] == '\'' ? '"' : header[i], stream);
    }
    fclose(stream);
    cr_assert(truncate(path, (off_t)(8 + length + data_bytes)) == 0);
}

void make_safetensors(const char *path, const made_tensor *tensors)
{
    arena memory = {0};
    const char *header = "{'__metadata__':{'format':'pt'}";
    size_t end = 0;
    for (const made_tensor *each = tensors; each->name != NULL; end += each++->bytes) {
        header =
            arena_print(&memory, "%s,'%s':{'dtype':'%s','shape':[%s],'data_offsets':[%zu,%zu]}",
                        header, each->name, each->dtype, each->dims, end, end + each->bytes);
    }
    header = arena_print(&memory, "%s}", header);
    make_with_header(path, header, end);
    FILE *stream = fopen(path, "r+b");
    cr_assert_not_null(stream);
    size_t place = 8 + strlen(header);
    for (const made_tensor *each = tensors; each->name != NULL; place += each++->bytes) {
        if (each->data != NULL && fseeko(stream, (off_t)place, SEEK_SET) == 0) {
            fwrite(each->data, 1, each->bytes, stream);
        }
    }
    fclose(stream);
    arena_clear(&memory);
}

static archive_format format_of(const char *path)
{
    return strstr(path, ".npz") != NULL ? ARCHIVE_NPZ : ARCHIVE_SAFETENSORS;
}

static bool read_named(const char *path, const char *name, arena *memory, qx_tensor *tensor,
                       problem *trouble)
{
    FILE *stream = fopen(path, "rb");
    cr_assert_not_null(stream, "%s is missing", path);
    archive *opened = archive_open(stream, format_of(path), trouble);
    size_t index = 0;
    const bool good = opened != NULL && archive_find(opened, name, &index, trouble) &&
                      archive_read(opened, index, MAX_BYTES, memory, tensor, trouble);
    archive_close(opened);
    fclose(stream);
    return good;
}

void expect_tensor(const char *path, const char *name, qx_type type, const char *shape,
                   const void *data, size_t bytes)
{
    arena memory = {0};
    qx_tensor tensor;
    problem trouble = {""};
    const bool good = read_named(path, name, &memory, &tensor, &trouble);
    cr_assert(good, "%s: %s", path, trouble.text);
    const shape_text spelled = spell_shape(&tensor.shape);
    cr_expect_str_eq(spelled.text, shape);
    cr_assert_eq(tensor.type, type);
    cr_assert_eq(qx_bytes_of(type, qx_elements_of(&tensor)), bytes);
    cr_expect(memcmp(tensor.data, data, bytes) == 0, "%s: %s differs", path, name);
    arena_clear(&memory);
}

void expect_unreadable(const char *path, const char *name, const char *message)
{
    arena memory = {0};
    qx_tensor tensor;
    problem trouble = {""};
    const bool good = read_named(path, name, &memory, &tensor, &trouble);
    cr_expect(!good, "read, in spite of: %s", message);
    expect_contains(trouble.text, message);
    arena_clear(&memory);
}

static bool reads_whole(archive_format format, const char *bytes, size_t size)
{
    FILE *stream = tmpfile();
    cr_assert(stream != NULL && fwrite(bytes, 1, size, stream) == size && fflush(stream) == 0);
    arena memory = {0};
    problem trouble = {""};
    archive *opened = archive_open(stream, format, &trouble);
    bool good = opened != NULL;
    for (size_t i = 0; good && i < archive_count(opened); i++) {
        qx_tensor tensor;
        good = archive_read(opened, i, MAX_BYTES, &memory, &tensor, &trouble);
        if (good) {
            arena_copy(&memory, tensor.data, qx_bytes_of(tensor.type, qx_elements_of(&tensor)), 1);
        }
    }
    cr_assert_eq(good, trouble.text[0] == '\0', "%s", trouble.text);
    archive_close(opened);
    arena_clear(&memory);
    fclose(stream);
    return good;
}

void expect_damage_is_survived(const char *path)
{
    size_t size = 0;
    const char *sound = read_file(path, &size);
    cr_assert(reads_whole(format_of(path), sound, size));
    for (size_t cut = 0; cut < size; cut++) {
        cr_expect(!reads_whole(format_of(path), sound, cut), "cut at %zu", cut);
    }
    static const char likely[] = "0123456789-,[]{}\"\0\xff";
    gen_random random = gen_stream(1, path);
    const size_t rounds = 4000;
    size_t survivors = 0;
    for (size_t round = 0; round < rounds; round++) {
        arena memory = {0};
        char *damaged = arena_copy(&memory, sound, size, 1);
        for (size_t left = 1 + gen_below(&random, 3); left > 0; left--) {
            char *byte = damaged + gen_below(&random, size);
            *byte = (char)(round % 2 == 0 ? (int)gen_below(&random, 256)
                                          : likely[gen_below(&random, sizeof likely)]);
        }
        survivors += reads_whole(format_of(path), damaged, size);
        arena_clear(&memory);
    }
    cr_expect(survivors > 0 && survivors < rounds);
}
