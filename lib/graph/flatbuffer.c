// Checked reading of a FlatBuffer.
#include "flatbuffer.h"

void qx_flat_refuse(qx_flat *flat, qx_status status, uint64_t position, const char *cause)
{
    if (flat->status == QX_OK) {
        flat->status = status;
        flat->fault.reason = (qx_reason){flat->subject, cause};
        flat->fault.position = position < flat->size ? (size_t)position : flat->size;
    }
}

void qx_flat_enter(qx_flat *flat, const char *subject, int32_t node, int32_t tensor)
{
    if (flat->status == QX_OK) {
        flat->subject = subject;
        flat->fault.node = node;
        flat->fault.tensor = tensor;
    }
}

bool qx_flat_holds(qx_flat *flat, uint64_t at, uint64_t bytes)
{
    if (at > flat->size || bytes > flat->size - at) {
        qx_flat_refuse(flat, QX_ERROR_ARGUMENT, at,
                       "reaches past the end of the file, which is truncated or damaged");
    }
    return flat->status == QX_OK;
}

uint64_t qx_flat_load(qx_flat *flat, uint64_t at, size_t width)
{
    uint64_t value = 0;
    if (qx_flat_holds(flat, at, width)) {
        for (size_t i = width; i-- > 0;) {
            value = value << 8 | flat->bytes[(size_t)at + i];
        }
    }
    return value;
}

qx_flat_table qx_flat_follow(qx_flat *flat, size_t at)
{
    const uint64_t table = at + qx_flat_load(flat, at, 4);
    const int64_t fields = (int64_t)table - (int32_t)qx_flat_load(flat, table, 4);
    const size_t bytes = fields < 0 ? 0 : (size_t)qx_flat_load(flat, (uint64_t)fields, 2);
    if (bytes < 4) {
        qx_flat_refuse(flat, QX_ERROR_ARGUMENT, table, "has a damaged list of fields");
    }
    if (!qx_flat_holds(flat, (uint64_t)fields, bytes) ||
        !qx_flat_holds(flat, table, qx_flat_load(flat, (uint64_t)fields + 2, 2))) {
        return (qx_flat_table){0};
    }
    return (qx_flat_table){(size_t)table, (size_t)fields + 4, (bytes - 4) / 2};
}

// 0 if the field has its default.
static size_t field_position(qx_flat *flat, qx_flat_table table, size_t id, size_t width)
{
    const uint64_t distance =
        id < table.field_count ? qx_flat_load(flat, table.fields_at + 2 * id, 2) : 0;
    return distance != 0 && qx_flat_holds(flat, table.at + distance, width)
               ? table.at + (size_t)distance
               : 0;
}

uint64_t qx_flat_scalar(qx_flat *flat, qx_flat_table table, size_t id, size_t width,
                        uint64_t otherwise)
{
    const size_t at = field_position(flat, table, id, width);
    return at != 0 ? qx_flat_load(flat, at, width) : otherwise;
}

qx_flat_table qx_flat_child(qx_flat *flat, qx_flat_table table, size_t id)
{
    const size_t at = field_position(flat, table, id, 4);
    return at != 0 ? qx_flat_follow(flat, at) : (qx_flat_table){0};
}

qx_flat_vector qx_flat_list(qx_flat *flat, qx_flat_table table, size_t id, size_t width)
{
    const size_t at = field_position(flat, table, id, 4);
    if (at == 0) {
        return (qx_flat_vector){0};
    }
    const uint64_t head = at + qx_flat_load(flat, at, 4);
    const uint64_t count = qx_flat_load(flat, head, 4);
    return qx_flat_holds(flat, head + 4, count * width)
               ? (qx_flat_vector){(size_t)head + 4, (size_t)count}
               : (qx_flat_vector){0};
}

const char *qx_flat_string(qx_flat *flat, qx_flat_table table, size_t id)
{
    const qx_flat_vector text = qx_flat_list(flat, table, id, 1);
    if (text.at != 0 && qx_flat_load(flat, text.at + text.count, 1) != 0) {
        qx_flat_refuse(flat, QX_ERROR_ARGUMENT, text.at, "has a name without an end");
    }
    return text.at != 0 && flat->status == QX_OK ? (const char *)flat->bytes + text.at : NULL;
}

qx_flat_table qx_flat_item(qx_flat *flat, qx_flat_vector tables, uint64_t index, const char *cause)
{
    if (index >= tables.count) {
        qx_flat_refuse(flat, QX_ERROR_ARGUMENT, tables.at, cause);
        return (qx_flat_table){0};
    }
    return qx_flat_follow(flat, tables.at + 4 * (size_t)index);
}

bool qx_flat_spend(qx_flat *flat, qx_flat_vector vector, size_t width)
{
    const size_t bytes = vector.count * width;
    if (bytes > flat->work_left) {
        qx_flat_refuse(flat, QX_ERROR_OVERFLOW, vector.at,
                       "shares lists so often that they come to over 8 times the file");
    } else {
        flat->work_left -= bytes;
    }
    return flat->status == QX_OK;
}

void *qx_flat_take(qx_flat *flat, size_t count, size_t width, size_t alignment)
{
    const size_t at = flat->used + (0 - flat->used) % alignment;
    if (at > PTRDIFF_MAX || count > (PTRDIFF_MAX - at) / width) {
        qx_flat_refuse(flat, QX_ERROR_OVERFLOW, 0, "needs more memory than can be addressed");
        return NULL;
    }
    flat->used = at + count * width;
    return flat->memory != NULL ? flat->memory + at : NULL;
}

static bool reads_little_endian(void)
{
    const uint16_t one = 1;
    return *(const uint8_t *)&one == 1;
}

const void *qx_flat_native(qx_flat *flat, qx_flat_vector vector, size_t width)
{
    if (vector.count == 0) {
        return NULL;
    }
    const uint8_t *stored = flat->bytes + vector.at;
    if (width == 1 || (reads_little_endian() && (uintptr_t)stored % width == 0)) {
        return stored;
    }
    uint8_t *copy =
        qx_flat_spend(flat, vector, width) ? qx_flat_take(flat, vector.count, width, width) : NULL;
    const size_t flip = reads_little_endian() ? 0 : width - 1;
    for (size_t i = 0; copy != NULL && i < vector.count * width; i++) {
        copy[i] = stored[i ^ flip];
    }
    return copy;
}
