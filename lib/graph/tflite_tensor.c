// A Tensor of a .tflite file, with its quantization and its data.
#include "core/names.h"
#include "tflite.h"

enum {
    TENSOR_SHAPE,
    TENSOR_TYPE,
    TENSOR_BUFFER,
    TENSOR_NAME,
    TENSOR_QUANTIZATION
};
enum {
    TENSOR_IS_VARIABLE = 5,
    TENSOR_SPARSITY = 6,
    TENSOR_SIGNATURE = 7,
    TENSOR_EXTERNAL_BUFFER = 10
};
enum {
    CODES_SCALES = 2,
    CODES_ZERO_POINTS = 3,
    CODES_DETAILS_KIND = 4,
    CODES_AXIS = 6
};
enum {
    BUFFER_DATA,
    BUFFER_OFFSET,
    BUFFER_SIZE
};

// The runtimes look at a buffer's offset only if it has no data of its own.
static qx_flat_vector read_buffer(qx_flat *flat, qx_flat_vector buffers, uint64_t index,
                                  bool *trailing)
{
    if (index == 0 && buffers.count == 0) {
        return (qx_flat_vector){0};
    }
    const qx_flat_table buffer =
        qx_flat_item(flat, buffers, index, "has a buffer index that is out of range");
    const qx_flat_vector data = qx_flat_list(flat, buffer, BUFFER_DATA, 1);
    const uint64_t offset = qx_flat_scalar(flat, buffer, BUFFER_OFFSET, 8, 0);
    if (data.count != 0 || offset <= 1) {
        return data;
    }
    *trailing = true;
    const uint64_t size = qx_flat_scalar(flat, buffer, BUFFER_SIZE, 8, 0);
    return qx_flat_holds(flat, offset, size) ? (qx_flat_vector){(size_t)offset, (size_t)size}
                                             : (qx_flat_vector){0};
}

qx_flat_vector qx_tflite_buffer(qx_flat *flat, qx_flat_vector buffers, uint64_t index)
{
    return read_buffer(flat, buffers, index, &(bool){false});
}

static void read_tensor_type(qx_flat *flat, qx_flat_table table, qx_graph_tensor *read)
{
    static const uint8_t types[] = {
#define QX_ELEMENT(ID, name, bits, largest, number, ...) [number] = QX_##ID,
#include "core/element_table.h"
    };
    const uint64_t code = qx_flat_scalar(flat, table, TENSOR_TYPE, 1, 0);
    read->tensor.type = code < QX_COUNT_OF(types) ? (qx_type)types[code] : QX_ABSENT;
    if (read->tensor.type == QX_ABSENT) {
        read->tensor.type = QX_TYPE_RESERVED;
        read->lacking = "has an element type that qexact lacks";
    }
}

const char qx_free_dimension[] = "has a free dimension other than the batch";

// Converters store a free dimension as 1, and as -1 in the signature.
static void read_tensor_shape(qx_flat *flat, qx_flat_table table, qx_graph_tensor *read)
{
    const qx_flat_vector dims = qx_flat_list(flat, table, TENSOR_SHAPE, 4);
    if (dims.count > QX_MAX_RANK) {
        read->lacking = "has a rank above 8";
        return;
    }
    const qx_flat_vector signature = qx_flat_list(flat, table, TENSOR_SIGNATURE, 4);
    read->tensor.shape.rank = dims.count;
    read->reserved[QX_QUIRKS] |= dims.count == 0 ? QX_QUIRK_FREE_SHAPE : 0;
    for (size_t d = 0; d < dims.count; d++) {
        const int32_t size = (int32_t)qx_flat_load(flat, dims.at + 4 * d, 4);
        if (size < -1) {
            qx_flat_refuse(flat, QX_ERROR_ARGUMENT, dims.at + 4 * d, "has a negative dimension");
        } else if (size == -1 && d != 0) {
            read->lacking = qx_free_dimension;
        }
        if (size == -1 ||
            (d < signature.count && (int32_t)qx_flat_load(flat, signature.at + 4 * d, 4) == -1)) {
            read->reserved[QX_QUIRKS] |= QX_QUIRK_FREE_SHAPE | (size_t)QX_QUIRK_FREE_DIMENSION << d;
        }
        read->tensor.shape.dims[d] = size < 0 ? 1 : (size_t)size;
    }
}

// One beyond 32 bits is outside every quantized type, and stays so.
static int32_t zero_point_at(qx_flat *flat, qx_flat_vector stored, size_t channel)
{
    const int64_t wide =
        (int64_t)qx_flat_load(flat, stored.at + (stored.count == 1 ? 0 : 8 * channel), 8);
    if (wide < INT32_MIN) {
        return INT32_MIN;
    }
    return wide > INT32_MAX ? INT32_MAX : (int32_t)wide;
}

// NULL if all are 0, as those of weights and biases nearly always are.
static const int32_t *read_zero_points(qx_flat *flat, qx_flat_vector stored, size_t count)
{
    size_t zeros = 0;
    while (zeros < stored.count && zero_point_at(flat, stored, zeros) == 0) {
        zeros++;
    }
    if (zeros == stored.count) {
        return NULL;
    }
    int32_t *values = qx_flat_take(flat, count, sizeof *values, sizeof *values);
    for (size_t c = 0; values != NULL && c < count; c++) {
        values[c] = zero_point_at(flat, stored, c);
    }
    return values;
}

static void read_tensor_quantization(qx_flat *flat, qx_flat_table table, qx_graph_tensor *read)
{
    const qx_flat_vector scales = qx_flat_list(flat, table, CODES_SCALES, 4);
    const qx_flat_vector zero_points = qx_flat_list(flat, table, CODES_ZERO_POINTS, 8);
    const int32_t axis = (int32_t)qx_flat_scalar(flat, table, CODES_AXIS, 4, 0);
    if (scales.count == 0 || !qx_flat_spend(flat, scales, 4)) {
        return;
    }
    // TFLite Micro then takes the scale for 0, which changes no result only in a bias.
    if (zero_points.count == 0 && qx_type_in(read->tensor.type, QX_WIDE_TYPES | QX_FLOAT_TYPES)) {
        read->reserved[QX_QUIRKS] |= QX_QUIRK_NO_ZERO_POINT;
        return;
    }
    if (zero_points.count == 0) {
        QX_MISREAD(read, "has a scale but no zero point, so TFLite Micro ignores the scale");
    }
    if (axis != 0 && (size_t)axis >= read->tensor.shape.rank) {
        read->reserved[QX_QUIRKS] |= QX_QUIRK_STRAY_AXIS;
    }
    qx_quantization *quantization = &read->tensor.quantization;
    *quantization = (qx_quantization){
        .count = scales.count,
        .scales = qx_flat_native(flat, scales, 4),
        .per_channel = scales.count > 1,
        .axis = scales.count == 1 || read->tensor.shape.rank == 1 ? 0 : axis,
    };
    if (zero_points.count > 1 && zero_points.count != scales.count) {
        read->lacking = "has neither one zero point nor one for each scale";
    } else {
        quantization->zero_points = read_zero_points(flat, zero_points, scales.count);
    }
}

// A tensor promises that the spare half of its last byte is 0; a file doesn't.
static const void *read_half_bytes(qx_flat *flat, qx_flat_vector data, size_t count)
{
    const uint8_t *stored = flat->bytes + data.at;
    if (count % 2 == 0 || stored[data.count - 1] <= 0xf) {
        return stored;
    }
    uint8_t *copy = qx_flat_spend(flat, data, 1) ? qx_flat_take(flat, data.count, 1, 1) : NULL;
    if (copy != NULL) {
        memcpy(copy, stored, data.count);
        copy[data.count - 1] &= 0xf;
    }
    return copy;
}

// A buffer may be longer than its tensor.
static void read_tensor_data(qx_flat *flat, qx_flat_vector data, qx_graph_tensor *read,
                             bool some_compressed)
{
    qx_tensor *tensor = &read->tensor;
    size_t bytes = 0;
    if (qx_byte_count(tensor->type, &tensor->shape, &bytes) != QX_OK || bytes > data.count) {
        read->lacking = "has a buffer that is too short for its type and shape";
        if (!some_compressed) {
            qx_flat_refuse(flat, QX_ERROR_ARGUMENT, data.at, read->lacking);
        }
        return;
    }
    const size_t count = qx_elements_of(tensor);
    tensor->data = (void *)(tensor->type == QX_I4 && count != 0
                                ? read_half_bytes(flat, (qx_flat_vector){data.at, bytes}, count)
                                : qx_flat_native(flat, (qx_flat_vector){data.at, count},
                                                 qx_bytes_of(tensor->type, 1)));
}

// Both runtimes start only an i8 variable at its zero point, and any other at 0.
static void check_variable(qx_graph_tensor *read, bool has_data)
{
    if (has_data) {
        QX_MISREAD(read, "is variable and has data, which TFLite Micro ignores and LiteRT refuses");
    } else if (read->tensor.type != QX_I8 && read->tensor.quantization.zero_points != NULL) {
        QX_MISREAD(read, "is variable, and the runtimes don't start it at its zero point");
    }
}

// NULL for plain codes with plain scales.
static const char *other_encoding(qx_flat *flat, qx_flat_table table, qx_flat_table codes)
{
    enum {
        DETAILS_BLOCKWISE = 2
    };
    const uint64_t details = qx_flat_scalar(flat, codes, CODES_DETAILS_KIND, 1, 0);
    if (qx_flat_scalar(flat, table, TENSOR_EXTERNAL_BUFFER, 4, 0) != 0) {
        return "has its data in another file";
    }
    if (qx_flat_child(flat, table, TENSOR_SPARSITY).fields_at != 0) {
        return "is compressed as a sparse tensor";
    }
    if (details == DETAILS_BLOCKWISE) {
        return "is compressed by blockwise quantization";
    }
    return details != 0 ? "is quantized along several axes, or in a custom way" : NULL;
}

qx_graph_tensor qx_tflite_tensor(qx_flat *flat, qx_flat_table table, qx_flat_vector buffers,
                                 bool some_compressed)
{
    const char *name = qx_flat_string(flat, table, TENSOR_NAME);
    qx_graph_tensor read = {
        .name = name != NULL ? name : "",
        .variable = qx_flat_scalar(flat, table, TENSOR_IS_VARIABLE, 1, 0) != 0,
    };
    const qx_flat_table codes = qx_flat_child(flat, table, TENSOR_QUANTIZATION);
    read_tensor_shape(flat, table, &read);
    read_tensor_type(flat, table, &read);
    const char *encoding = other_encoding(flat, table, codes);
    read_tensor_quantization(flat, codes, &read);
    bool trailing = false;
    const qx_flat_vector data =
        read_buffer(flat, buffers, qx_flat_scalar(flat, table, TENSOR_BUFFER, 4, 0), &trailing);
    if (read.variable) {
        check_variable(&read, data.count != 0);
    }
    if (encoding != NULL) {
        read.lacking = encoding;
        read.reserved[QX_QUIRKS] = 0;
    }
    if (data.count != 0) {
        read.storage = QX_STORAGE_CONSTANT;
        read.reserved[QX_QUIRKS] |= trailing ? QX_QUIRK_TRAILING_DATA : 0;
        if (read.lacking == NULL) {
            read_tensor_data(flat, data, &read, some_compressed);
        }
    }
    return read;
}
