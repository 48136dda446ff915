// The values of one array as elements, with the checks that need their casts or each other.
#ifndef TEXT_ELEMENT_H
#define TEXT_ELEMENT_H

#include "number.h"

typedef struct element_reader {
    const number_rules *rules;
    bool is_c;
    fault *found;
    bool has_negative;
    bool has_unsigned;
} element_reader;

// `cast` is QX_ABSENT if the value has none.
bool read_element(element_reader *in, const number *value, qx_type cast, int64_t *element);

#endif
