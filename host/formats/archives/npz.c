// NumPy's .npz: a zip archive of .npy files.
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): for fopencookie
#define _GNU_SOURCE
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "formats.h"
#include "formats/npy.h"

#define MAX_NPY_HEADER_BYTES (12 + 65535)
#define MAX_DEFLATE_RATIO 1032 // a match of 258 bytes in two bits

bool npz_check_start(const unsigned char start[ARCHIVE_START_BYTES], problem *trouble)
{
    return memcmp(start, "PK", 2) == 0 ||
           PROBLEM(trouble, "is not a .npz file (write one with numpy.savez)");
}

static bool open_zip(archive *opened, problem *trouble)
{
    const int descriptor = dup(fileno(opened->stream));
    if (descriptor < 0) {
        return PROBLEM(trouble, "can't read: %s", strerror(errno));
    }
    int code = 0;
    opened->zip = zip_fdopen(descriptor, 0, &code);
    if (opened->zip != NULL) {
        return true;
    }
    zip_error_t error;
    zip_error_init_with_code(&error, code);
    problem_write(trouble, "is cut short or damaged: %s",
                  code == ZIP_ER_NOZIP ? "the zip directory at its end is missing"
                                       : zip_error_strerror(&error));
    zip_error_fini(&error);
    close(descriptor);
    return false;
}

bool npz_list(archive *opened, problem *trouble)
{
    if (!open_zip(opened, trouble)) {
        return false;
    }
    const zip_int64_t count = zip_get_num_entries(opened->zip, 0);
    if (count > ARCHIVE_MAX_TENSORS) {
        return PROBLEM(trouble, "has more tensors than the limit of %d", ARCHIVE_MAX_TENSORS);
    }
    opened->count = (size_t)count;
    opened->names = arena_take(&opened->memory, opened->count, sizeof *opened->names);
    for (size_t i = 0; i < opened->count; i++) {
        const char *stored = zip_get_name(opened->zip, i, 0);
        if (stored == NULL) {
            return PROBLEM(trouble, "is damaged: %s", zip_strerror(opened->zip));
        }
        char *name = arena_print(&opened->memory, "%s", stored);
        char *extension = strrchr(name, '.');
        if (extension != NULL && strcmp(extension, ".npy") == 0) {
            *extension = '\0';
        }
        opened->names[i] = name;
    }
    return true;
}

// Judges a member by what the directory says of it, before any of it is inflated.
static bool check_member(const archive *opened, const zip_stat_t *member, size_t max_bytes,
                         problem *trouble)
{
    if (member->encryption_method != ZIP_EM_NONE) {
        return PROBLEM(trouble, "is encrypted");
    }
    if (member->comp_method != ZIP_CM_STORE && member->comp_method != ZIP_CM_DEFLATE) {
        return PROBLEM(trouble, "is packed by zip method %d; NumPy only stores or deflates",
                       member->comp_method);
    }
    const uint64_t ratio = member->comp_method == ZIP_CM_DEFLATE ? MAX_DEFLATE_RATIO : 1;
    if (member->comp_size > opened->file_bytes || member->size / ratio > member->comp_size) {
        return PROBLEM(trouble,
                       "is damaged: it claims %" PRIu64 " bytes, packed in %" PRIu64
                       " of the file's %" PRIu64,
                       member->size, member->comp_size, opened->file_bytes);
    }
    if (member->size > MAX_NPY_HEADER_BYTES && member->size - MAX_NPY_HEADER_BYTES > max_bytes) {
        return PROBLEM(trouble, "unpacks to %" PRIu64 " bytes, above the limit of %zu MiB a tensor",
                       member->size, max_bytes >> 20);
    }
    return true;
}

typedef struct unpacking {
    zip_file_t *file;
    uint64_t bytes_left;
    const char *damage; // NULL while all is well
} unpacking;

static ssize_t unpack(void *cookie, char *buffer, size_t size)
{
    unpacking *member = cookie;
    const zip_int64_t got = zip_fread(member->file, buffer, size);
    if (got < 0 || (uint64_t)got > member->bytes_left) {
        member->damage =
            got < 0 ? zip_file_strerror(member->file) : "it is longer than the zip directory says";
        return -1;
    }
    member->bytes_left -= (uint64_t)got;
    return (ssize_t)got;
}

// npy_read reads on to the member's end, which is where libzip compares the checksum.
static bool read_member(unpacking *member, size_t max_bytes, arena *memory, qx_tensor *tensor,
                        problem *trouble)
{
    FILE *stream = fopencookie(member, "rb", (cookie_io_functions_t){.read = unpack});
    if (stream == NULL) {
        return PROBLEM(trouble, "can't read: %s", strerror(errno));
    }
    const bool good = npy_read(stream, max_bytes, memory, tensor, trouble);
    fclose(stream);
    return member->damage != NULL ? PROBLEM(trouble, "is damaged: %s", member->damage) : good;
}

bool npz_read(archive *opened, size_t index, size_t max_bytes, arena *memory, qx_tensor *tensor,
              problem *trouble)
{
    zip_stat_t listed;
    if (zip_stat_index(opened->zip, index, 0, &listed) != 0) {
        return PROBLEM(trouble, "is damaged: %s", zip_strerror(opened->zip));
    }
    if (!check_member(opened, &listed, max_bytes, trouble)) {
        return false;
    }
    unpacking member = {.file = zip_fopen_index(opened->zip, index, 0), .bytes_left = listed.size};
    if (member.file == NULL) {
        return PROBLEM(trouble, "is damaged: %s", zip_strerror(opened->zip));
    }
    const bool good = read_member(&member, max_bytes, memory, tensor, trouble);
    zip_fclose(member.file);
    return good;
}
