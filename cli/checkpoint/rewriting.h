// Writing a .safetensors file from another, with one tensor in memory at a time.
// Each function ends the program on bad input.
#ifndef CLI_CHECKPOINT_REWRITING_H
#define CLI_CHECKPOINT_REWRITING_H

#include "commands.h"
#include "formats/safetensors.h"

// The codes of NAME keep that name, and their scales are NAME_scale.
#define SCALE_SUFFIX "_scale"
#define ZERO_POINT_SUFFIX "_zero_point"

#define MAX_PARTS 2 // the tensors that one can turn into
#define COPIED (-1)

// A tensor of the output.
typedef struct piece {
    safetensors_entry entry;
    size_t source; // the input's tensor that it comes from
    int part;      // which of the tensors made from that, or COPIED
} piece;

typedef struct rewriting {
    conversion *work;
    archive *input;
    size_t count; // of the input's tensors
    bool *kept;   // whether --keep names each
    size_t piece_count;
    piece *pieces;
} rewriting;

// Reads the list of tensors. `allowed`, which ends with NULL, has the options that apply.
rewriting start_rewriting(conversion *work, const char *const *allowed);

// Closes the input.
void end_rewriting(rewriting *job);

// Such as "model.safetensors: tensor 'fc.weight'".
const char *place_of(const rewriting *job, size_t index);

// Whether there is a tensor with the name of tensor `index` and then `suffix`; if so, its number.
bool find_companion(const rewriting *job, size_t index, const char *suffix, size_t *companion);

// The same for scales as other tools name them: FP8, GPTQ, AWQ, bitsandbytes and their like.
bool find_foreign_scales(const rewriting *job, size_t index, size_t *scales);

// Each adds a tensor to the output.
void plan_copy(rewriting *job, size_t source);
void plan_part(rewriting *job, size_t source, int part, safetensors_entry entry);

// Into the conversion's memory.
qx_tensor read_tensor(const rewriting *job, size_t index);

// Makes the parts of tensor `source`, in the conversion's memory. It may be asked twice for one.
typedef void part_maker(const rewriting *job, size_t source, qx_tensor parts[MAX_PARTS], void *own);

// Writes the planned tensors to --output. False if a write failed, which commit_outputs then tells.
bool write_pieces(rewriting *job, part_maker *make, void *own);

#endif
