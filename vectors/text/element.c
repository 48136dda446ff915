// Holds a value against its cast, and against the signs of those before it.
#include "element.h"

#include "vectors/floats.h"

static double value_of(qx_type type, int64_t element)
{
    return qx_type_in(type, QX_FLOAT_TYPES) ? float_value(type, element) : (double)element;
}

// A cast to another type than the tensor's must leave the value as it is.
static bool check_cast(element_reader *in, const number *value, qx_type cast, int64_t element)
{
    const number_rules rules = {.type = cast, .hex_is_value = true, .unsigned_bytes = true};
    int64_t cast_element = 0;
    if (!number_to_element(value, &rules, &cast_element, in->found)) {
        return false;
    }
    const double cast_value = value_of(cast, cast_element);
    return cast_value == value_of(in->rules->type, element) || value->form == NUMBER_NAMED ||
           (in->is_c && qx_type_bits(cast) == 8 && qx_type_bits(in->rules->type) == 8) ||
           FAULT(in->found, value->word.start, "'%.*s' is another value as %s: give that type",
                 SHOWN(value->word), qx_type_name(cast));
}

static bool check_integer(element_reader *in, const number *value, int64_t element)
{
    if (value->form != NUMBER_BITS && element < 0) {
        in->has_negative |= value->negative;
        in->has_unsigned |= !value->negative;
    }
    if (value->fraction_length == 3 && value->whole_length <= 3 && element != 0 &&
        qx_type_bits(in->rules->type) > 8 && value->word.end[-4] == '.') {
        return FAULT(in->found, value->word.start,
                     "the point of '%.*s' may be a thousands separator: write a plain integer",
                     SHOWN(value->word));
    }
    return !(in->has_negative && in->has_unsigned) ||
           FAULT(in->found, value->word.start,
                 "with '%.*s', the values are both below 0 and above 127, so they are no i8",
                 SHOWN(value->word));
}

bool read_element(element_reader *in, const number *value, qx_type cast, int64_t *element)
{
    const qx_type type = in->rules->type;
    return number_to_element(value, in->rules, element, in->found) &&
           (cast == QX_ABSENT || cast == type || check_cast(in, value, cast, *element)) &&
           (!qx_type_in(type, QX_INTEGER_TYPES) || check_integer(in, value, *element));
}
