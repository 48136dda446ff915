// How tensor files store types, shapes and bytes.
#include "formats/tensor_file.h"

#include <errno.h>

#include "core/elements.h"
#include "formats/npy.h"

bool tensor_file_read(const char *path, size_t max_bytes, arena *memory, qx_tensor *tensor,
                      problem *trouble)
{
    const bool piped = strcmp(path, "-") == 0;
    FILE *stream = piped ? stdin : fopen(path, "rb");
    if (stream == NULL) {
        return PROBLEM(trouble, "%s: can't open: %s", path, strerror(errno));
    }
    const bool good = npy_read(stream, max_bytes, memory, tensor, trouble);
    if (!good) {
        if (ferror(stream)) {
            problem_write(trouble, "can't read: %s", strerror(errno));
        }
        problem_locate(trouble, "%s", piped ? "standard input" : path);
    }
    if (!piped) {
        fclose(stream);
    }
    return good;
}

void tensor_file_write(FILE *stream, const qx_tensor *tensor)
{
    arena memory = {0};
    qx_tensor stored = *tensor;
    if (tensor->type == QX_I4) {
        const size_t count = qx_elements_of(tensor);
        stored.type = QX_I8;
        stored.data = arena_take(&memory, count, 1);
        for (size_t i = 0; i < count; i++) {
            qx_store_element(QX_I8, stored.data, i, qx_load_element(QX_I4, tensor->data, i));
        }
    }
    npy_write(stream, &stored);
    arena_clear(&memory);
}

void tensor_file_write_header(FILE *stream, qx_type type, const qx_shape *shape)
{
    npy_write_header(stream, type, shape);
}

bool tensor_restore_type(qx_tensor *tensor, qx_type type, arena *memory, problem *trouble)
{
    if (tensor->type == type || (tensor->type == QX_U8 && type == QX_BOOL)) {
        tensor->type = type;
        return true;
    }
    if (type != QX_I4 || tensor->type != QX_I8) {
        return PROBLEM(trouble, "holds %s, not %s", qx_type_name(tensor->type), qx_type_name(type));
    }
    const size_t count = qx_elements_of(tensor);
    const int8_t *codes = tensor->data;
    void *packed = arena_take(memory, qx_bytes_of(QX_I4, count), 1);
    for (size_t i = 0; i < count; i++) {
        if (codes[i] < qx_type_min(QX_I4) || codes[i] > qx_type_max(QX_I4)) {
            return PROBLEM(trouble, "element %zu is %d, outside i4 (-8..7)", i, codes[i]);
        }
        qx_store_element(QX_I4, packed, i, codes[i]);
    }
    tensor->type = QX_I4;
    tensor->data = packed;
    return true;
}

bool tensor_fit(qx_tensor *tensor, const tensor_request *request, arena *memory, problem *trouble)
{
    if (request->shape != NULL && !shape_stands_for(&tensor->shape, request->shape)) {
        return PROBLEM(trouble, "has shape %s, but that tensor is %s",
                       spell_shape(&tensor->shape).text, spell_shape(request->shape).text);
    }
    tensor->shape = request->shape != NULL ? *request->shape : tensor->shape;
    return request->type == QX_ABSENT ||
           tensor_restore_type(tensor, request->type, memory, trouble);
}

void swap_if_big_endian(const qx_tensor *tensor)
{
    const uint16_t probe = 1;
    if (*(const uint8_t *)&probe == 0 && tensor->type != QX_I4) {
        npy_swap_bytes(tensor);
    }
}

void write_little_endian(FILE *stream, const qx_tensor *tensor)
{
    arena memory = {0};
    const size_t bytes = qx_bytes_of(tensor->type, qx_elements_of(tensor));
    qx_tensor copy = *tensor;
    copy.data = arena_copy(&memory, tensor->data, bytes, 1);
    swap_if_big_endian(&copy);
    fwrite(copy.data, 1, bytes, stream);
    arena_clear(&memory);
}

qx_shape shape_squeezed(const qx_shape *shape)
{
    qx_shape kept = {0};
    for (size_t i = 0; i < shape->rank; i++) {
        if (shape->dims[i] != 1) {
            kept.dims[kept.rank++] = shape->dims[i];
        }
    }
    return kept;
}

bool shape_stands_for(const qx_shape *stored, const qx_shape *wanted)
{
    const qx_shape a = shape_squeezed(stored);
    const qx_shape b = shape_squeezed(wanted);
    size_t count = 0;
    return qx_same_shape(&a, &b) ||
           (a.rank == 1 && qx_element_count(wanted, &count) == QX_OK && a.dims[0] == count);
}

shape_text spell_shape(const qx_shape *shape)
{
    shape_text spelled = {"["};
    size_t length = 1;
    for (size_t i = 0; i < shape->rank; i++) {
        length += (size_t)snprintf(spelled.text + length, sizeof spelled.text - length, "%s%zu",
                                   i != 0 ? ", " : "", shape->dims[i]);
    }
    spelled.text[length] = ']';
    return spelled;
}
