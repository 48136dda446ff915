// The element types of a .safetensors file, and its data: row-major and little-endian.
#include <errno.h>

#include "core/elements.h"
#include "core/names.h"
#include "formats.h"
#include "formats/npy.h"
#include "formats/tensor_file.h"

static const safetensors_dtype own_dtypes[] = {
#define QX_ELEMENT(ID, name, bits, largest, tflite, numpy, dtype, ...)                             \
    [QX_##ID] = {dtype, bits, QX_##ID, QX_##ID, false},
#include "core/element_table.h"
};

// Those that are read as another type, or only copied.
static const safetensors_dtype other_dtypes[] = {
    {"BOOL", 8, QX_U8, QX_U8, false},
    {"U16", 16, QX_I16, QX_I32, true},
    {"U32", 32, QX_I32, QX_I64, true},
    {"U64", 64, QX_I64, QX_I64, true},
    {"F8_E4M3", 8, QX_ABSENT, QX_ABSENT, false},
    {"F8_E5M2", 8, QX_ABSENT, QX_ABSENT, false},
};

const safetensors_dtype *safetensors_dtype_named(const char *name)
{
    for (size_t i = 0; i < QX_COUNT_OF(other_dtypes); i++) {
        if (strcmp(other_dtypes[i].name, name) == 0) {
            return &other_dtypes[i];
        }
    }
    for (size_t i = 0; i < QX_COUNT_OF(own_dtypes); i++) {
        if (own_dtypes[i].name != NULL && strcmp(own_dtypes[i].name, name) == 0) {
            return &own_dtypes[i];
        }
    }
    return NULL;
}

safetensors_entry safetensors_entry_for(const char *name, qx_type type, const qx_shape *shape)
{
    const uint64_t count = qx_elements_of(&(qx_tensor){.type = type, .shape = *shape});
    return (safetensors_entry){name, own_dtypes[type].name, type, *shape,
                               count * (own_dtypes[type].bits / 8)};
}

// Reads `bytes` of a tensor's data, from `offset` within it.
static bool read_piece(archive *opened, size_t index, uint64_t offset, void *piece, size_t bytes,
                       problem *trouble)
{
    const archive *file = opened->entries[index].file;
    const uint64_t place = file->data_start + opened->entries[index].offset + offset;
    errno = 0;
    return (fseeko(file->stream, (off_t)place, SEEK_SET) == 0 &&
            fread(piece, 1, bytes, file->stream) == bytes) ||
           PROBLEM(trouble, "can't read: %s", errno != 0 ? strerror(errno) : "the file has shrunk");
}

bool safetensors_read(archive *opened, size_t index, size_t max_bytes, arena *memory,
                      qx_tensor *tensor, problem *trouble)
{
    const safetensors_entry *entry = &opened->entries[index].entry;
    const safetensors_dtype *dtype = safetensors_dtype_named(entry->dtype);
    if (dtype == NULL || dtype->read == QX_ABSENT) {
        return PROBLEM(trouble, "holds %.40s; qx reads F64, F32, F16, BF16, BOOL and the integers",
                       entry->dtype);
    }
    size_t bytes = 0;
    if (qx_byte_count(dtype->read, &entry->shape, &bytes) != QX_OK || bytes > max_bytes) {
        return PROBLEM(trouble, "shape %s of %s takes more than the limit of %zu MiB a tensor",
                       spell_shape(&entry->shape).text, qx_type_name(dtype->read), max_bytes >> 20);
    }
    *tensor = (qx_tensor){.type = dtype->stored,
                          .shape = entry->shape,
                          .data = arena_take(memory, (size_t)entry->bytes, 1)};
    if (!read_piece(opened, index, 0, tensor->data, (size_t)entry->bytes, trouble)) {
        return false;
    }
    swap_if_big_endian(tensor);
    return !dtype->is_unsigned_twin || widen_unsigned(tensor, dtype->read, memory, trouble);
}

bool safetensors_copy_data(FILE *stream, archive *opened, size_t index, problem *trouble)
{
    const uint64_t bytes = opened->entries[index].entry.bytes;
    char piece[1 << 16];
    for (uint64_t done = 0; done < bytes && !ferror(stream); done += sizeof piece) {
        const size_t size = bytes - done < sizeof piece ? (size_t)(bytes - done) : sizeof piece;
        if (!read_piece(opened, index, done, piece, size, trouble)) {
            return false;
        }
        fwrite(piece, 1, size, stream);
    }
    return true;
}
