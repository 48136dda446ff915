// NumPy's .npy format, versions 1 to 3.
#ifndef FORMATS_NPY_H
#define FORMATS_NPY_H

#include "formats/tensor_file.h"

bool npy_read(FILE *stream, size_t max_bytes, arena *memory, qx_tensor *tensor, problem *trouble);

// Writes the bytes that numpy.save does, for any type but i4 and bf16.
void npy_write(FILE *stream, const qx_tensor *tensor);

// Reverses the bytes of each element.
void npy_swap_bytes(const qx_tensor *tensor);

// Takes the bits of an i16, i32 or i64 tensor as unsigned, and gives their values in the type
// `wider`. False for one that this can't hold.
bool widen_unsigned(qx_tensor *tensor, qx_type wider, arena *memory, problem *trouble);

typedef struct npy_header {
    qx_type type;          // as it is read
    qx_type unsigned_twin; // for u16, u32 and u64, the signed type of that width; else QX_ABSENT
    qx_shape shape;
    bool swapped; // the byte order is not the processor's
    bool fortran_order;
} npy_header;

// Reads everything in front of the data.
bool npy_read_header(FILE *stream, npy_header *header, problem *trouble);

// The header of row-major data in the processor's byte order.
void npy_write_header(FILE *stream, qx_type type, const qx_shape *shape);

#endif
