// One word as a number, and that number as an element of a type.
#ifndef FORMATS_TEXT_NUMBER_H
#define FORMATS_TEXT_NUMBER_H

#include "formats/text_words.h"

typedef enum number_form {
    NUMBER_INTEGER,
    NUMBER_BITS,      // an integer in hex
    NUMBER_DECIMAL,   // with a point or an exponent
    NUMBER_HEX_FLOAT, // these two have no `digits`
    NUMBER_NAMED,     // nan or inf
} number_form;

// digits * 10^exponent
typedef struct number {
    span word;
    number_form form;
    bool negative;
    bool single;   // has C's suffix f
    bool too_long; // for `digits`
    uint64_t digits;
    int exponent;
    size_t whole_length; // the digits before any point
    size_t fraction_length;
} number;

// False if the word is no number.
bool number_parse(span word, bool bare_hex, number *parsed);

// The nearest double; hex counts as an unsigned integer.
double number_value(const number *parsed);

// Says why a word is no number, and is false.
bool number_refuse(span word, bool bare_hex, fault *found);

typedef struct number_rules {
    qx_type type;
    qx_type declared;    // an integer type other than that, in which the text gives the value; or
                         // QX_ABSENT
    bool hex_is_value;   // as in an array of C's floats; otherwise it is an element's bits
    bool bits_only;      // a float in decimal might be its bits
    bool unsigned_bytes; // 128..255 stand for an i8's -128..-1
} number_rules;

// Reads the values of one tensor.
typedef struct element_reader {
    number_rules rules;
    bool is_c;
    bool has_negative;
    bool has_unsigned; // an i8 was written as 128..255
} element_reader;

// The element as qx_load_element gives it. A float is rounded once. `cast` may be QX_ABSENT.
bool read_element(element_reader *in, const number *value, qx_type cast, int64_t *element,
                  fault *found);

#endif
