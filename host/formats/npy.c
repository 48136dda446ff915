// The data of a .npy file.
#include "formats/npy.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "core/elements.h"

// The bytes that are left in a regular file; false for a pipe.
static bool bytes_left(FILE *stream, size_t *bytes)
{
    struct stat status;
    if (fstat(fileno(stream), &status) != 0 || !S_ISREG(status.st_mode)) {
        return false;
    }
    *bytes = (size_t)(status.st_size - ftello(stream));
    return true;
}

// A pipe's length is unknown, so its buffer grows only with what really arrives.
static size_t read_growing(FILE *stream, size_t wanted, arena *memory, void **data)
{
    arena held = {0};
    const char *so_far = "";
    size_t got = 0;
    for (size_t room = 65536; room < wanted; room *= 2) {
        arena next = {0};
        char *buffer = memcpy(arena_take(&next, room, 1), so_far, got);
        arena_clear(&held);
        held = next;
        so_far = buffer;
        got += fread(buffer + got, 1, room - got, stream);
        if (got < room) {
            arena_clear(&held);
            return got;
        }
    }
    *data = memcpy(arena_take(memory, wanted, 1), so_far, got);
    arena_clear(&held);
    return got + fread((char *)*data + got, 1, wanted - got, stream);
}

// `max_bytes` is for the tensor as type `read`.
static bool read_data(FILE *stream, qx_type read, size_t max_bytes, arena *memory,
                      qx_tensor *tensor, problem *trouble)
{
    const shape_text shape = spell_shape(&tensor->shape);
    size_t bytes = 0;
    if (qx_byte_count(tensor->type, &tensor->shape, &bytes) != QX_OK) {
        return PROBLEM(trouble, "the size of shape %s overflows", shape.text);
    }
    size_t present = 0;
    const bool regular = bytes_left(stream, &present);
    if (!regular || present >= bytes) {
        size_t held = 0;
        if (qx_byte_count(read, &tensor->shape, &held) != QX_OK || held > max_bytes) {
            return PROBLEM(trouble, "shape %s of %s takes more than the limit of %zu MiB a tensor",
                           shape.text, qx_type_name(read), max_bytes >> 20);
        }
        if (regular) {
            tensor->data = arena_take(memory, bytes, 1);
            present = fread(tensor->data, 1, bytes, stream);
        } else {
            present = read_growing(stream, bytes, memory, &tensor->data);
        }
    }
    if (present < bytes) {
        return PROBLEM(
            trouble, "is cut short: shape %s of %s needs %zu bytes of data, but there are %zu",
            shape.text, tensor->type == read ? qx_type_name(read) : "its type", bytes, present);
    }
    return (!ferror(stream) && fgetc(stream) == EOF) ||
           PROBLEM(trouble, "has more data than the %zu bytes of shape %s (one array a file)",
                   bytes, shape.text);
}

void npy_swap_bytes(const qx_tensor *tensor)
{
    const size_t width = qx_bytes_of(tensor->type, 1);
    unsigned char *element = tensor->data;
    for (size_t left = element != NULL ? qx_elements_of(tensor) : 0; left > 0;
         left--, element += width) {
        for (size_t low = 0, high = width - 1; low < high; low++, high--) {
            const unsigned char byte = element[low];
            element[low] = element[high];
            element[high] = byte;
        }
    }
}

static void make_row_major(qx_tensor *tensor, arena *memory)
{
    const size_t count = qx_elements_of(tensor);
    void *rows = arena_take(memory, count, qx_bytes_of(tensor->type, 1));
    for (size_t stored = 0; stored < count; stored++) {
        size_t index = 0;
        size_t rest = stored;
        for (size_t axis = 0; axis < tensor->shape.rank; axis++) {
            const size_t size = tensor->shape.dims[axis];
            index = index * size + rest % size;
            rest /= size;
        }
        qx_store_element(tensor->type, rows, index,
                         qx_load_element(tensor->type, tensor->data, stored));
    }
    tensor->data = rows;
}

bool widen_unsigned(qx_tensor *tensor, qx_type wider, arena *memory, problem *trouble)
{
    const size_t count = qx_elements_of(tensor);
    const uint64_t mask =
        tensor->type == QX_I64 ? UINT64_MAX : ((uint64_t)1 << qx_type_bits(tensor->type)) - 1;
    void *values =
        wider == tensor->type ? tensor->data : arena_take(memory, count, qx_bytes_of(wider, 1));
    for (size_t i = 0; i < count; i++) {
        const uint64_t value = (uint64_t)qx_load_element(tensor->type, tensor->data, i) & mask;
        if (value > INT64_MAX) {
            return PROBLEM(trouble, "element %zu is %" PRIu64 ", outside i64", i, value);
        }
        qx_store_element(wider, values, i, (int64_t)value);
    }
    tensor->type = wider;
    tensor->data = values;
    return true;
}

bool npy_read(FILE *stream, size_t max_bytes, arena *memory, qx_tensor *tensor, problem *trouble)
{
    npy_header header;
    if (!npy_read_header(stream, &header, trouble)) {
        return false;
    }
    const bool widens = header.unsigned_twin != QX_ABSENT;
    *tensor =
        (qx_tensor){.type = widens ? header.unsigned_twin : header.type, .shape = header.shape};
    if (!read_data(stream, header.type, max_bytes, memory, tensor, trouble)) {
        return false;
    }
    if (header.swapped) {
        npy_swap_bytes(tensor);
    }
    if (header.fortran_order) {
        make_row_major(tensor, memory);
    }
    return !widens || widen_unsigned(tensor, header.type, memory, trouble);
}

void npy_write(FILE *stream, const qx_tensor *tensor)
{
    npy_write_header(stream, tensor->type, &tensor->shape);
    const size_t bytes = qx_bytes_of(tensor->type, qx_elements_of(tensor));
    if (bytes != 0) {
        fwrite(tensor->data, 1, bytes, stream);
    }
}
