// The geometry of the layers that only move elements.
#ifndef QX_CORE_MOVES_H
#define QX_CORE_MOVES_H

#include "layers.h"

// The entries of a strided_slice's lists: one for each dimension and each new axis.
#define QX_MAX_SLICE_ENTRIES (2 * QX_MAX_RANK)
#define QX_NO_ENTRY 0xff

// What a strided_slice's masks make of each dimension of its input.
typedef struct qx_slicing {
    uint8_t entries[QX_MAX_RANK]; // in begin, end and strides; QX_NO_ENTRY if it is taken whole
    size_t lengths[QX_MAX_RANK];  // in the output; 1 if it is shrunk away
} qx_slicing;

// The cause of a layer's QX_ERROR_INDEX, whose subject is "an index".
static inline const char *qx_index_fault(qx_op op)
{
    return op == QX_OP_GATHER || op == QX_OP_GATHER_ND
               ? "is outside its tensor"
               : "is outside its tensor, or doesn't give the output's shape";
}

// These take checked calls.
qx_slicing qx_slicing_of(const qx_call *call);

// Of pack and expand_dims: the dimension of the output that the inputs lack.
size_t qx_new_axis_of(const qx_call *call);

// Whether it is a concatenation of u8 codes that don't all have the output's scale and zero point.
bool qx_concatenation_rescales(const qx_call *call);

#endif
