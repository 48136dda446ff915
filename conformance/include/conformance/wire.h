// Numbers and elements as bytes that mean the same on every processor. Freestanding.
//
// A number is LEB128, and a signed one is zigzagged first. Elements are little-endian.
#ifndef CONFORMANCE_WIRE_H
#define CONFORMANCE_WIRE_H

#include <qexact/types.h>

typedef struct qx_wire_out {
    void (*put)(void *self, const uint8_t *bytes, size_t count);
    void *self;
} qx_wire_out;

typedef struct qx_wire_in {
    bool (*get)(void *self, uint8_t *bytes, size_t count); // false unless all came
    void *self;
    bool broken; // by a short read or a malformed value; from then on numbers read as 0
} qx_wire_in;

void qx_put_number(const qx_wire_out *out, uint64_t value);
void qx_put_signed(const qx_wire_out *out, int64_t value);
void qx_put_elements(const qx_wire_out *out, qx_type type, const void *data, size_t count);

// Its length, then at most QX_WIRE_TEXT_MAX bytes. NULL goes as "".
#define QX_WIRE_TEXT_MAX 127
void qx_put_text(const qx_wire_out *out, const char *text);

// A number above `max` breaks the wire.
uint64_t qx_get_number(qx_wire_in *in, uint64_t max);
int32_t qx_get_signed(qx_wire_in *in);
void qx_get_elements(qx_wire_in *in, qx_type type, void *data, size_t count);
void qx_get_text(qx_wire_in *in, char text[QX_WIRE_TEXT_MAX + 1]);

// A `get` for bytes in memory; `self` is the qx_wire_bytes, which it uses up.
typedef struct qx_wire_bytes {
    const uint8_t *next;
    size_t left;
} qx_wire_bytes;
bool qx_get_from_bytes(void *self, uint8_t *bytes, size_t count);

#endif
