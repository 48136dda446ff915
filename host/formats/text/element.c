// A number as an element of a type, held against its cast and the signs of those before it.
#include <fenv.h>
#include <math.h>
#include <stdlib.h>

#include "formats/floats.h"
#include "formats/text_number.h"

static bool refuse_range(const number *parsed, qx_type type, fault *found)
{
    if (qx_type_in(type, QX_FLOAT_TYPES)) {
        return FAULT(found, parsed->word.start, "'%.*s' is too large for %s", SHOWN(parsed->word),
                     qx_type_name(type));
    }
    return FAULT(found, parsed->word.start, "'%.*s' is outside %s (%lld..%lld)",
                 SHOWN(parsed->word), qx_type_name(type), (long long)qx_type_min(type),
                 (long long)qx_type_max(type));
}

static double rounded_toward(int direction, const char *text)
{
    const int before = fegetround();
    fesetround(direction);
    const double value = strtod(text, NULL);
    fesetround(before);
    return value;
}

// Rounding to a double first does harm only if that lands on a tie of the narrower type, whose low
// 28 bits are zero. Then the double on the text's other side rounds as the text itself does.
static int64_t nearest_element(const number *parsed, qx_type type)
{
    double value = number_value(parsed);
    const int64_t bits = float_nearest(type, value);
    if ((qx_bits_of_f64(value) & 0xfffffff) != 0 || isnan(value) ||
        float_value(type, bits) == value) {
        return bits;
    }
    const double below = rounded_toward(FE_DOWNWARD, parsed->word.start);
    value = below != value ? below : rounded_toward(FE_UPWARD, parsed->word.start);
    return float_nearest(type, value);
}

static bool to_float(const number *parsed, const number_rules *rules, int64_t *element,
                     fault *found)
{
    const qx_type type = rules->type;
    if (parsed->form == NUMBER_BITS && !rules->hex_is_value) {
        *element = (int64_t)parsed->digits;
        const bool whole = parsed->whole_length * 4 == qx_type_bits(type) || parsed->digits == 0;
        return (whole && !parsed->negative && !parsed->too_long) ||
               FAULT(found, parsed->word.start, "'%.*s' is not the %zu hex digits of an %s's bits",
                     SHOWN(parsed->word), qx_type_bits(type) / 4, qx_type_name(type));
    }
    if (rules->bits_only && parsed->digits != 0) {
        return FAULT(found, parsed->word.start,
                     "'%.*s' is declared as an integer: write the bits of an %s in hex",
                     SHOWN(parsed->word), qx_type_name(type));
    }
    *element = parsed->single && type == QX_F64
                   ? float_nearest(type, float_value(QX_F32, nearest_element(parsed, QX_F32)))
                   : nearest_element(parsed, type);
    return parsed->form == NUMBER_NAMED || !isinf(float_value(type, *element)) ||
           refuse_range(parsed, type, found);
}

// The element's own bits, or those of a negative one that was widened, as by printf's %x.
static bool bits_to_integer(const number *parsed, qx_type type, int64_t *element, fault *found)
{
    const size_t bits = element_bits(type);
    const size_t width = parsed->whole_length * 4;
    if (width >= 128 && parsed->too_long) {
        return FAULT(found, parsed->word.start,
                     "'%.*s' is many bytes in one word, as from xxd -p: convert it with xxd -r -p",
                     SHOWN(parsed->word));
    }
    const uint64_t sign = (uint64_t)1 << (bits - 1);
    const uint64_t low = parsed->digits & (sign | (sign - 1));
    const bool widened = type != QX_U8 && width > bits && width <= 64 &&
                         (width & (width - 1)) == 0 &&
                         (parsed->digits | (sign - 1)) == UINT64_MAX >> (64 - width);
    *element = (int64_t)(type == QX_U8 ? low : (low ^ sign) - sign);
    return (!parsed->too_long && (low == parsed->digits || widened)) ||
           refuse_range(parsed, type, found);
}

static bool to_integer(const number *parsed, const number_rules *rules, int64_t *element,
                       fault *found)
{
    const qx_type type = rules->type;
    if (parsed->form == NUMBER_BITS && !parsed->negative) {
        return bits_to_integer(parsed, type, element, found);
    }
    uint64_t size = parsed->digits;
    bool fits = !parsed->too_long;
    if (parsed->form > NUMBER_DECIMAL || (parsed->exponent < 0 && (size != 0 || !fits))) {
        return FAULT(found, parsed->word.start, "'%.*s' is no integer, and the tensor is %s",
                     SHOWN(parsed->word), qx_type_name(type));
    }
    for (int i = 0; i < parsed->exponent && fits && size != 0; i++) {
        fits = size <= UINT64_MAX / 10;
        size *= 10;
    }
    const bool wraps = type == QX_I8 && rules->unsigned_bytes;
    const uint64_t most = parsed->negative ? 0 - (uint64_t)qx_type_min(type)
                          : wraps          ? UINT8_MAX
                                           : (uint64_t)qx_type_max(type);
    *element = (int64_t)(parsed->negative ? 0 - size : size);
    *element -= wraps && *element > INT8_MAX ? 256 : 0;
    return (fits && size <= most) || refuse_range(parsed, type, found);
}

static bool to_declared_integer(const number *parsed, const number_rules *rules, int64_t *element,
                                fault *found)
{
    const number_rules declared = {.type = rules->declared, .unsigned_bytes = true};
    if (!to_integer(parsed, &declared, element, found)) {
        return false;
    }
    if (qx_type_in(rules->type, QX_FLOAT_TYPES)) {
        *element = float_nearest(rules->type, (double)*element);
        return true;
    }
    return ((*element >= qx_type_min(rules->type) && *element <= qx_type_max(rules->type)) ||
            refuse_range(parsed, rules->type, found));
}

static bool number_to_element(const number *parsed, const number_rules *rules, int64_t *element,
                              fault *found)
{
    const span word = parsed->word;
    if (parsed->whole_length > 1 &&
        (parsed->form == NUMBER_INTEGER || parsed->form == NUMBER_DECIMAL) &&
        word.start[!is_digit(*word.start)] == '0') {
        return FAULT(
            found, word.start,
            "'%.*s' has a leading zero, so it may be octal, hex, or what follows a decimal "
            "comma or a thousands separator: write plain decimals, or 0x before hex, or "
            "name a file of bare hex *.hex",
            SHOWN(word));
    }
    if (rules->declared != QX_ABSENT) {
        return to_declared_integer(parsed, rules, element, found);
    }
    return qx_type_in(rules->type, QX_FLOAT_TYPES) ? to_float(parsed, rules, element, found)
                                                   : to_integer(parsed, rules, element, found);
}

static double value_of(qx_type type, int64_t element)
{
    return qx_type_in(type, QX_FLOAT_TYPES) ? float_value(type, element) : (double)element;
}

// A cast to another type than the tensor's must leave the value as it is.
static bool check_cast(element_reader *in, const number *value, qx_type cast, int64_t element,
                       fault *found)
{
    const number_rules rules = {.type = cast, .hex_is_value = true, .unsigned_bytes = true};
    int64_t cast_element = 0;
    if (!number_to_element(value, &rules, &cast_element, found)) {
        return false;
    }
    const double cast_value = value_of(cast, cast_element);
    return cast_value == value_of(in->rules.type, element) || value->form == NUMBER_NAMED ||
           (in->is_c && qx_type_bits(cast) == 8 && qx_type_bits(in->rules.type) == 8) ||
           FAULT(found, value->word.start, "'%.*s' is another value as %s: give that type",
                 SHOWN(value->word), qx_type_name(cast));
}

static bool check_integer(element_reader *in, const number *value, int64_t element, fault *found)
{
    if (value->form != NUMBER_BITS && element < 0) {
        in->has_negative |= value->negative;
        in->has_unsigned |= !value->negative;
    }
    if (value->fraction_length == 3 && value->whole_length <= 3 && element != 0 &&
        qx_type_bits(in->rules.type) > 8 && value->word.end[-4] == '.') {
        return FAULT(found, value->word.start,
                     "the point of '%.*s' may be a thousands separator: write a plain integer",
                     SHOWN(value->word));
    }
    return !(in->has_negative && in->has_unsigned) ||
           FAULT(found, value->word.start,
                 "with '%.*s', the values are both below 0 and above 127, so they are no i8",
                 SHOWN(value->word));
}

bool read_element(element_reader *in, const number *value, qx_type cast, int64_t *element,
                  fault *found)
{
    const qx_type type = in->rules.type;
    return number_to_element(value, &in->rules, element, found) &&
           (cast == QX_ABSENT || cast == type || check_cast(in, value, cast, *element, found)) &&
           (!qx_type_in(type, QX_INTEGER_TYPES) || check_integer(in, value, *element, found));
}
