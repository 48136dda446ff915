// Numbers and elements as bytes.
#include "conformance/wire.h"

#include "core/elements.h"

static bool is_little_endian(void)
{
    const uint16_t one = 1;
    return *(const uint8_t *)&one == 1;
}

static void reverse(uint8_t *bytes, size_t count)
{
    for (size_t i = 0; i < count / 2; i++) {
        const uint8_t kept = bytes[i];
        bytes[i] = bytes[count - 1 - i];
        bytes[count - 1 - i] = kept;
    }
}

void qx_put_number(const qx_wire_out *out, uint64_t value)
{
    uint8_t bytes[10];
    size_t count = 0;
    for (; value >= 0x80; value >>= 7) {
        bytes[count++] = (uint8_t)(value | 0x80);
    }
    bytes[count++] = (uint8_t)value;
    out->put(out->self, bytes, count);
}

void qx_put_signed(const qx_wire_out *out, int64_t value)
{
    qx_put_number(out, value < 0 ? ~((uint64_t)value << 1) : (uint64_t)value << 1);
}

void qx_put_elements(const qx_wire_out *out, qx_type type, const void *data, size_t count)
{
    const size_t width = qx_bytes_of(type, 1);
    if (count != 0 && (width == 1 || is_little_endian())) {
        out->put(out->self, data, qx_bytes_of(type, count));
        return;
    }
    for (size_t i = 0; i < count; i++) {
        uint8_t element[8];
        memcpy(element, (const uint8_t *)data + i * width, width);
        reverse(element, width);
        out->put(out->self, element, width);
    }
}

void qx_put_text(const qx_wire_out *out, const char *text)
{
    size_t length = 0;
    while (text != NULL && length < QX_WIRE_TEXT_MAX && text[length] != '\0') {
        length++;
    }
    qx_put_number(out, length);
    qx_put_elements(out, QX_U8, text, length);
}

static void get_bytes(qx_wire_in *in, uint8_t *bytes, size_t count)
{
    in->broken = in->broken || (count != 0 && !in->get(in->self, bytes, count));
}

uint64_t qx_get_number(qx_wire_in *in, uint64_t max)
{
    uint64_t value = 0;
    uint8_t byte = 0x80;
    for (unsigned shift = 0; shift < 64 && byte >= 0x80 && !in->broken; shift += 7) {
        get_bytes(in, &byte, 1);
        value |= (uint64_t)(byte & 0x7f) << shift;
    }
    in->broken = in->broken || byte >= 0x80 || value > max;
    return in->broken ? 0 : value;
}

int32_t qx_get_signed(qx_wire_in *in)
{
    const uint32_t folded = (uint32_t)qx_get_number(in, UINT32_MAX);
    return (folded & 1) != 0 ? -(int32_t)(folded >> 1) - 1 : (int32_t)(folded >> 1);
}

void qx_get_elements(qx_wire_in *in, qx_type type, void *data, size_t count)
{
    get_bytes(in, data, qx_bytes_of(type, count));
    const size_t width = qx_bytes_of(type, 1);
    for (size_t i = 0; width > 1 && !is_little_endian() && i < count; i++) {
        reverse((uint8_t *)data + i * width, width);
    }
}

void qx_get_text(qx_wire_in *in, char text[QX_WIRE_TEXT_MAX + 1])
{
    const size_t length = (size_t)qx_get_number(in, QX_WIRE_TEXT_MAX);
    get_bytes(in, (uint8_t *)text, length);
    text[in->broken ? 0 : length] = '\0';
}

bool qx_get_from_bytes(void *self, uint8_t *bytes, size_t count)
{
    qx_wire_bytes *source = self;
    if (count > source->left) {
        return false;
    }
    memcpy(bytes, source->next, count);
    source->next += count;
    source->left -= count;
    return true;
}
