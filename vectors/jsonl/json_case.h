// JSON objects as cases, and as their tensors and attributes.
#ifndef JSONL_JSON_CASE_H
#define JSONL_JSON_CASE_H

#include "vectors/case.h"
#include "vectors/json_data.h"

#define CASE_FORMAT 1
#define CASE_MAX_TENSOR_BYTES ((size_t)256 << 20)

// The tensors that must have data.
typedef enum data_demand {
    DATA_EVERYWHERE,
    DATA_IN_INPUTS,
    DATA_NOWHERE
} data_demand;

// The case being filled, and what its parts need.
typedef struct case_reading {
    vector_case *vector;
    const char *folder; // what goes in front of a tensor's `file`: "" or a path that ends in "/"
    arena *memory;
    problem *trouble;
    data_demand demand;
} case_reading;

// The case points into `object` and reading->memory.
bool json_to_case(const json_t *object, const case_reading *reading);

// Notes a name that is none of `names` as the case's `unknown`. False if it is only one of them
// spelled otherwise: no later version has it, so the case would be skipped for good.
bool note_unknown_name(const char *what, const char *name, const qx_names *names,
                       const case_reading *reading);

// Sets the call's attributes from `object`, which may be NULL, or else the case's `unknown`.
bool json_to_attrs(const json_t *object, const case_reading *reading);

// Writes `,"attrs":{...}`, unless all have their defaults.
void json_write_attrs(FILE *stream, const qx_call *call);

// Derives the params of the case's call. Those that `object`, which may be NULL, has must agree.
bool json_check_params(const json_t *object, const case_reading *reading);

// Writes `,"params":{...}` if the call has any.
void json_write_params(FILE *stream, const qx_call *call);

// Writes an element as qx_load_element gives it; a NaN goes as its bits.
void json_write_element(FILE *stream, qx_type type, int64_t element);

// The tensor type with this name, or -1.
int32_t tensor_type_named(const char *name);

typedef enum tensor_role {
    TENSOR_DESCRIBED, // only its description is read
    TENSOR_UNWRITTEN, // an output of a call that must be refused: it needs room, and has no data
    TENSOR_FILLED,
    TENSOR_OPTIONAL, // filled if the file has its data
} tensor_role;

// `any_nan` is as for json_to_data.
bool json_to_tensor(const json_t *object, tensor_role role, const case_reading *reading,
                    qx_tensor *tensor, const bool **any_nan);

#endif
