// Reading an array's values, and the shape that their brackets or lines give.
#ifndef TEXT_VALUES_H
#define TEXT_VALUES_H

#include "arrays.h"
#include "number.h"

typedef struct array_values {
    size_t count;
    qx_shape shape;
    qx_shape lines; // of one flat list, if they may be a matrix's rows; else of rank 0
    bool bracketed;
    bool met_fraction; // with `integers_only`: the reading stopped there
    doubt unsure;
} array_values;

// `data` has room for `room` elements; further values are only checked and counted.
bool read_values(const text_array *array, const number_rules *rules, bool integers_only, void *data,
                 size_t room, array_values *read, fault *found);

#endif
