// Checked reading of a FlatBuffer, and the memory for what can't be borrowed from it.
//
// The first refusal sticks. After it every table and vector is empty and every scalar 0, so callers
// read on, and look at the status only before they trust a size.
#ifndef QX_GRAPH_FLATBUFFER_H
#define QX_GRAPH_FLATBUFFER_H

#include "graph/nodes.h"

typedef struct qx_flat {
    const uint8_t *bytes;
    size_t size;
    uint8_t *memory; // NULL while only measuring
    size_t used;
    uint64_t work_left;  // in bytes of lists; tables may share them, so the size alone is no bound
    const char *subject; // what is being read
    qx_status status;
    qx_fault fault; // its node and tensor follow the reading, until a refusal
} qx_flat;

// All zero: a table that isn't there, whose fields have their defaults.
typedef struct qx_flat_table {
    size_t at;
    size_t fields_at;
    size_t field_count;
} qx_flat_table;

// All of its elements lie in the file.
typedef struct qx_flat_vector {
    size_t at;
    size_t count;
} qx_flat_vector;

void qx_flat_refuse(qx_flat *flat, qx_status status, uint64_t position, const char *cause);

// Names what comes next, for a refusal.
void qx_flat_enter(qx_flat *flat, const char *subject, int32_t node, int32_t tensor);

bool qx_flat_holds(qx_flat *flat, uint64_t at, uint64_t bytes);
uint64_t qx_flat_load(qx_flat *flat, uint64_t at, size_t width);

// The table that the distance stored at `at` leads to.
qx_flat_table qx_flat_follow(qx_flat *flat, size_t at);

// Fields, by id. A string is NULL if it isn't there.
uint64_t qx_flat_scalar(qx_flat *flat, qx_flat_table table, size_t id, size_t width,
                        uint64_t otherwise);
qx_flat_table qx_flat_child(qx_flat *flat, qx_flat_table table, size_t id);
qx_flat_vector qx_flat_list(qx_flat *flat, qx_flat_table table, size_t id, size_t width);
const char *qx_flat_string(qx_flat *flat, qx_flat_table table, size_t id);

// One of a vector of tables; refuses with `cause` beyond its end.
qx_flat_table qx_flat_item(qx_flat *flat, qx_flat_vector tables, uint64_t index, const char *cause);

// Whether there is work left for walking or copying that many elements.
bool qx_flat_spend(qx_flat *flat, qx_flat_vector vector, size_t width);

// Memory; NULL while measuring.
void *qx_flat_take(qx_flat *flat, size_t count, size_t width, size_t alignment);

// The elements, aligned and in the processor's byte order: in place, or else a copy.
const void *qx_flat_native(qx_flat *flat, qx_flat_vector vector, size_t width);

#endif
