// Loads and stores one element of any type.
#include "core/elements.h"

int64_t qx_load_element(qx_type type, const void *data, size_t index)
{
    switch (type) {
    case QX_I4: {
        const int half = (((const uint8_t *)data)[index / 2] >> (index % 2 * 4)) & 0xf;
        return (half ^ 8) - 8;
    }
    case QX_I8:
        return ((const int8_t *)data)[index];
    case QX_U8:
    case QX_BOOL:
        return ((const uint8_t *)data)[index];
    case QX_I16:
        return ((const int16_t *)data)[index];
    case QX_F16:
    case QX_BF16:
        return ((const uint16_t *)data)[index];
    case QX_I32:
        return ((const int32_t *)data)[index];
    case QX_F32: {
        uint32_t bits = 0;
        memcpy(&bits, (const float *)data + index, sizeof bits);
        return bits;
    }
    case QX_I64:
    case QX_F64: {
        int64_t bits = 0;
        memcpy(&bits, (const char *)data + index * sizeof bits, sizeof bits);
        return bits;
    }
    default:
        return 0;
    }
}

void qx_store_element(qx_type type, void *data, size_t index, int64_t value)
{
    switch (qx_type_bits(type)) {
    case 4: {
        uint8_t *byte = (uint8_t *)data + index / 2;
        const unsigned shift = (unsigned)(index % 2) * 4;
        *byte = (uint8_t)((*byte & (0xf0U >> shift)) | (((unsigned)value & 0xfU) << shift));
        break;
    }
    case 8:
        ((uint8_t *)data)[index] = (uint8_t)value;
        break;
    case 16:
        ((uint16_t *)data)[index] = (uint16_t)value;
        break;
    case 32: {
        const uint32_t bits = (uint32_t)value;
        memcpy((char *)data + index * sizeof bits, &bits, sizeof bits);
        break;
    }
    case 64:
        memcpy((char *)data + index * sizeof value, &value, sizeof value);
        break;
    default:
        break;
    }
}
