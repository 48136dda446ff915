// The generated suites. Expected values come from the reference, and the cases are the same, to the
// byte, on every machine.
#ifndef VECTORS_GENERATE_H
#define VECTORS_GENERATE_H

#include "core/operations.h"
#include "vectors/case.h"

#define GEN_DEFAULT_SEED 1

typedef enum gen_suite {
    GEN_STANDARD,
    GEN_SMOKE, // a few hundred of the standard cases, those in vectors/golden
    GEN_FULL,  // the standard cases, and many more of each family
} gen_suite;

// Selecting never changes a case: one id and one seed always give the same case.
typedef struct gen_request {
    gen_suite suite;
    uint64_t seed;
    qx_op_set ops;     // those wanted; empty for all
    uint32_t profiles; // QX_BIT of each profile wanted; 0 for all
} gen_request;

// Hands each case to `sink` in turn. False if the sink stopped it. Under a profile in use the calls
// are the same, and cases that aim at its arithmetic follow them.
bool gen_cases(const gen_request *request, case_sink sink, void *user);

bool gen_selects(const gen_request *request, qx_op op, qx_profile profile);

// False if the layer takes any scale for its output. Otherwise *output gets the type, scale and
// zero point that go with an input of this type.
bool gen_fixed_output(qx_op op, qx_type input_type, qx_tensor *output, arena *memory);

// Whether a call has an answer, as gen_like needs. Its tensors need no data. `reason` may be NULL.
qx_status gen_like_check(const qx_call *model, qx_reason *reason);

// Hands `sink` cases with the model's types, shapes, scales, zero points and attributes, and new
// data that seeks its edges. Their ids are `id`/style/number. The request gives the seed, and the
// suite how many of each style: 1, 4 or 40. One style keeps a weighted layer's weights and bias, if
// the model has their data. False if the sink stopped it.
bool gen_like(const qx_call *model, const char *id, const gen_request *request, case_sink sink,
              void *user);

// The same, but every input that has data in `model` keeps it, in all cases.
bool gen_for_constants(const qx_call *model, const char *id, const gen_request *request,
                       case_sink sink, void *user);

// Fills a tensor from a seed and a name: integers over their whole type, f32 within -4..4.
void gen_any_values(const qx_tensor *tensor, uint64_t seed, const char *name);

#endif
