// What `qx export --format c` writes for target/self_check.c to run. Freestanding.
#ifndef CONFORMANCE_SELF_CHECK_H
#define CONFORMANCE_SELF_CHECK_H

#include "conformance/request.h"

typedef struct qx_exported_case {
    const char *id;
    qx_wire_bytes request;
    const uint8_t *expected; // the outputs' data, little-endian, one after the other
    const uint8_t *any_nan;  // NULL, or a bit for each of their elements, the lowest first
    uint32_t variation;
    qx_status error;
    bool project_rule;
} qx_exported_case;

// NULL ends it.
extern const qx_exported_case *const qx_exported_cases[];

#endif
