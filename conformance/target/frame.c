// Writes frames, and finds them again in a stream that holds other bytes too.
#include "conformance/frame.h"

#define ESCAPE_FLIP 0x20
#define XON 0x11
#define XOFF 0x13

// The CRC of any bytes followed by their own CRC.
#define CRC_RESIDUE 0x2144df1cU

// Four bits a step, for a table of 64 bytes.
uint32_t qx_crc32(uint32_t crc, const uint8_t *bytes, size_t count)
{
    static const uint32_t table[16] = {
        0x00000000, 0x1db71064, 0x3b6e20c8, 0x26d930ac, 0x76dc4190, 0x6b6b51f4,
        0x4db26158, 0x5005713c, 0xedb88320, 0xf00f9344, 0xd6d6a3e8, 0xcb61b38c,
        0x9b64c2b0, 0x86d3d2d4, 0xa00ae278, 0xbdbdf21c,
    };
    crc = ~crc;
    for (size_t i = 0; i < count; i++) {
        crc ^= bytes[i];
        crc = crc >> 4 ^ table[crc & 15];
        crc = crc >> 4 ^ table[crc & 15];
    }
    return ~crc;
}

static void flush(qx_frame_writer *writer)
{
    writer->sink.put(writer->sink.self, writer->buffer, writer->length);
    writer->length = 0;
}

static void emit(qx_frame_writer *writer, uint8_t byte)
{
    if (writer->length == writer->capacity) {
        flush(writer);
    }
    writer->buffer[writer->length++] = byte;
}

// Consoles translate line ends and swallow flow control.
static bool needs_escape(uint8_t byte)
{
    return (byte >= QX_FRAME_START && byte <= QX_FRAME_ESCAPE) || byte == '\n' || byte == '\r' ||
           byte == XON || byte == XOFF;
}

void qx_frame_put(void *self, const uint8_t *bytes, size_t count)
{
    qx_frame_writer *writer = self;
    writer->crc = qx_crc32(writer->crc, bytes, count);
    for (size_t i = 0; i < count; i++) {
        if (needs_escape(bytes[i])) {
            emit(writer, QX_FRAME_ESCAPE);
            emit(writer, bytes[i] ^ ESCAPE_FLIP);
        } else {
            emit(writer, bytes[i]);
        }
    }
}

static void put_field(qx_frame_writer *writer, uint32_t value, size_t width)
{
    const uint8_t bytes[] = {(uint8_t)value, (uint8_t)(value >> 8), (uint8_t)(value >> 16),
                             (uint8_t)(value >> 24)};
    qx_frame_put(writer, bytes, width);
}

void qx_frame_begin(qx_frame_writer *writer, const qx_frame_header *header)
{
    writer->length = 0;
    writer->crc = 0;
    emit(writer, QX_FRAME_START);
    put_field(writer, header->version, 1);
    put_field(writer, header->kind, 1);
    put_field(writer, header->sequence, 2);
    put_field(writer, header->offset, 4);
    put_field(writer, header->limit, 2);
}

void qx_frame_end(qx_frame_writer *writer)
{
    put_field(writer, writer->crc, 4);
    emit(writer, QX_FRAME_END);
    flush(writer);
}

static uint16_t pair_at(const uint8_t *bytes)
{
    return (uint16_t)(bytes[0] | (uint32_t)bytes[1] << 8);
}

static qx_frame_event close_frame(qx_frame_reader *reader)
{
    const uint8_t *bytes = reader->buffer;
    const bool had_start = reader->inside;
    reader->inside = false;
    if (!had_start || reader->length < QX_FRAME_OVERHEAD ||
        qx_crc32(0, bytes, reader->length) != CRC_RESIDUE) {
        return QX_FRAME_BROKEN;
    }
    reader->header = (qx_frame_header){
        .version = bytes[0],
        .kind = bytes[1],
        .sequence = pair_at(bytes + 2),
        .offset = pair_at(bytes + 4) | (uint32_t)pair_at(bytes + 6) << 16,
        .limit = pair_at(bytes + 8),
    };
    reader->payload =
        (qx_wire_bytes){bytes + QX_FRAME_HEADER_BYTES, reader->length - QX_FRAME_OVERHEAD};
    return QX_FRAME_WHOLE;
}

qx_frame_event qx_frame_take(qx_frame_reader *reader, uint8_t byte)
{
    if (byte == QX_FRAME_END) {
        return close_frame(reader);
    }
    const bool escaped = reader->escaped;
    reader->escaped = byte == QX_FRAME_ESCAPE;
    if (byte == QX_FRAME_START) {
        reader->inside = true;
        reader->length = 0;
    } else if (!reader->inside || reader->length == reader->capacity || byte == '\n') {
        // No frame is this long or holds a line end, so a stray start hides at most a line of log.
        reader->inside = false;
        return QX_FRAME_OUTSIDE;
    } else if (byte != QX_FRAME_ESCAPE) {
        reader->buffer[reader->length++] = escaped ? byte ^ ESCAPE_FLIP : byte;
    }
    return QX_FRAME_UNFINISHED;
}
