// Writing a .safetensors file from another, with one tensor in memory at a time.
#ifndef CHECKPOINT_REWRITING_H
#define CHECKPOINT_REWRITING_H

#include "analysis/checkpoint.h"
#include "core/elements.h"

#define ZERO_POINT_SUFFIX "_zero_point"

#define MAX_PARTS 2 // the tensors that one can turn into
#define COPIED (-1)

// A tensor of the output.
struct piece {
    safetensors_entry entry;
    size_t source; // the input's tensor that it comes from
    int part;      // which of the tensors made from that, or COPIED
};

// Such as "model.safetensors: tensor 'fc.weight'".
const char *place_of(const rewriting *job, size_t index);

// Whether there is a tensor with the name of tensor `index` and then `suffix`; if so, its number.
bool find_companion(const rewriting *job, size_t index, const char *suffix, size_t *companion);

// The same for scales as other tools name them: FP8, GPTQ, AWQ, bitsandbytes and their like.
bool find_foreign_scales(const rewriting *job, size_t index, size_t *scales);

// Each adds a tensor to the output.
void plan_copy(rewriting *job, size_t source);
void plan_part(rewriting *job, size_t source, int part, safetensors_entry entry);

// Into the converter's memory.
bool read_tensor(const rewriting *job, size_t index, qx_tensor *tensor, problem *trouble);

// Makes the parts of tensor `source`, in the converter's memory. It may be asked twice for one.
typedef bool part_maker(const rewriting *job, size_t source, qx_tensor parts[MAX_PARTS], void *own,
                        problem *trouble);

// Writes the planned tensors to the output.
bool write_pieces(rewriting *job, part_maker *make, void *own, problem *trouble);

#endif
