// Short ways for tests to write calls and to draw seeded values.
#ifndef TESTS_CALLS_H
#define TESTS_CALLS_H

#include "core/elements.h"
#include "core/operations.h"
#include "runner/ports.h"

#define LIST(element_type, ...) ((element_type[]){__VA_ARGS__})
#define LENGTH(element_type, ...) (sizeof LIST(element_type, __VA_ARGS__) / sizeof(element_type))

// A rank-1 tensor of the given values.
#define VALUES(tensor_type, element_type, ...)                                                     \
    ((qx_tensor){.type = (tensor_type),                                                            \
                 .shape = {1, {LENGTH(element_type, __VA_ARGS__)}},                                \
                 .data = LIST(element_type, __VA_ARGS__)})

#define PER_TENSOR(scale, zero_point)                                                              \
    ((qx_quantization){                                                                            \
        .count = 1, .scales = LIST(float, scale), .zero_points = LIST(int32_t, zero_point)})

// A rank-1 tensor of `count` elements at `data`, which is NULL for a description.
qx_tensor list_at(qx_type type, size_t count, void *data, qx_quantization quantization);

// `attrs` may be NULL.
qx_call call_of(qx_op op, qx_profile profile, const qx_attrs *attrs, size_t input_count,
                const qx_tensor *inputs, size_t output_count, const qx_tensor *outputs);

// Runs the call on a built-in port.
qx_status compute_on(const char *port, const qx_call *call);

// Fails the test unless every built-in port gives these values (a float's bits), the outputs one
// after another.
void expect_everywhere(const qx_call *call, size_t count, const int64_t *values);
#define EXPECT_OUTPUTS(call, ...)                                                                  \
    expect_everywhere(call, LENGTH(int64_t, __VA_ARGS__), LIST(int64_t, __VA_ARGS__))

// Fails the test unless every built-in port refuses the call so, and writes nothing.
void expect_refused_everywhere(const qx_call *call, qx_status status);

uint64_t draw(uint64_t *state);
int64_t draw_between(uint64_t *state, int64_t min, int64_t max);

// A float in 2^min_exponent..2^(max_exponent + 1), with a random significand.
float draw_scale(uint64_t *state, int min_exponent, int max_exponent);

#endif
