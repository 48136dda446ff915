// Reading an array's values, and the shape that their brackets or lines give.
#ifndef TEXT_VALUES_H
#define TEXT_VALUES_H

#include "arrays.h"
#include "number.h"

typedef struct array_values {
    size_t count;
    qx_shape shape;
    bool bracketed;
    bool met_fraction; // with `integers_only`: the reading stopped there
    doubt unsure;
} array_values;

// No fewer than the array has, and no more unless it has casts or addresses.
size_t most_values(span values);

// `data` has room for `room` elements; further values are only checked and counted.
bool read_values(const text_array *array, const number_rules *rules, bool integers_only, void *data,
                 size_t room, array_values *read, fault *found);

#endif
