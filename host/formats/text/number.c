// Numbers in decimal and hex, with C's suffixes.
#include "formats/text_number.h"

#include <stdlib.h>

#define MAX_WORD 1100 // the exact decimal of any double fits
#define MAX_EXACT_POWER 22

static int hex_value(char c)
{
    return is_digit(c)                              ? c - '0'
           : (c | 0x20) >= 'a' && (c | 0x20) <= 'f' ? (c | 0x20) - 'a' + 10
                                                    : -1;
}

static const char *take_hex(const char *at, number *parsed)
{
    parsed->form = NUMBER_BITS;
    for (; at < parsed->word.end &&
           (hex_value(*at) >= 0 || (*at == '_' && parsed->whole_length != 0));
         at++) {
        if (*at != '_') {
            parsed->too_long |= parsed->digits >> 60 != 0;
            parsed->digits = parsed->digits << 4 | (uint64_t)hex_value(*at);
            parsed->whole_length++;
        }
    }
    return at;
}

// Zeros wait in the exponent until another digit follows, so that 5.000000000000000000000 fits.
static const char *take_digits(const char *at, number *parsed)
{
    for (; is_digit(*at); at++) {
        parsed->exponent++;
        if (*at != '0') {
            for (; parsed->exponent > 0; parsed->exponent--) {
                parsed->too_long |= parsed->digits >= UINT64_MAX / 10;
                parsed->digits *= 10;
            }
            parsed->digits += (uint64_t)(*at - '0');
        }
    }
    return at;
}

// From its letter; `at` if it has no digits.
static const char *take_exponent(const char *at, number *parsed)
{
    const char *digit = at + 1 + (at[1] == '-' || at[1] == '+');
    if (!is_digit(*digit)) {
        return at;
    }
    int size = 0;
    for (; is_digit(*digit); digit++) {
        size = size < 100000 ? size * 10 + (*digit - '0') : size;
    }
    parsed->exponent += at[1] == '-' ? -size : size;
    return digit;
}

static const char *take_decimal(const char *start, number *parsed)
{
    const char *at = take_digits(start, parsed);
    parsed->whole_length = (size_t)(at - start);
    if (*at == '.') {
        const char *fraction = at + 1;
        at = take_digits(fraction, parsed);
        parsed->form = NUMBER_DECIMAL;
        parsed->fraction_length = (size_t)(at - fraction);
        parsed->exponent -= (int)parsed->fraction_length;
    }
    if ((*at | 0x20) == 'e') {
        parsed->form = NUMBER_DECIMAL;
        at = take_exponent(at, parsed);
    }
    return at;
}

static const char *take_prefixed_hex(const char *at, number *parsed)
{
    at = take_hex(at, parsed);
    const char *power = *at == '.' ? after(at + 1, HEX_DIGITS) : at;
    const char *end = (*power | 0x20) == 'p' ? take_exponent(power, parsed) : power;
    if (end == power || memchr(parsed->word.start, '_', span_length(parsed->word)) != NULL) {
        return at;
    }
    parsed->form = NUMBER_HEX_FLOAT;
    return end;
}

static bool take_name(span name, number *parsed)
{
    if (span_is(name, "INT64_MIN") && !parsed->negative) {
        parsed->negative = true;
        parsed->digits = (uint64_t)1 << 63;
        return true;
    }
    parsed->form = NUMBER_NAMED;
    return span_among(name, "nan inf infinity");
}

bool number_parse(span word, bool bare_hex, number *parsed)
{
    *parsed = (number){.word = word, .negative = *word.start == '-'};
    if (span_length(word) == 0 || span_length(word) > MAX_WORD) {
        return false;
    }
    const char *at = word.start + (!bare_hex && (parsed->negative || *word.start == '+'));
    const bool prefixed = at[0] == '0' && (at[1] | 0x20) == 'x';
    if (bare_hex) {
        return take_hex(prefixed ? at + 2 : at, parsed) == word.end && parsed->whole_length != 0;
    }
    if (is_letter(*at)) {
        return take_name((span){at, word.end}, parsed);
    }
    at = prefixed ? take_prefixed_hex(at + 2, parsed) : take_decimal(at, parsed);
    if (at != word.end && (parsed->form == NUMBER_INTEGER || parsed->form == NUMBER_BITS)) {
        at = span_among((span){at, word.end}, "u l ul lu ll ull llu") ? word.end : at;
    } else if (at != word.end) {
        parsed->single = (*at | 0x20) == 'f';
        at += parsed->single || (*at | 0x20) == 'l';
    }
    return at == word.end && parsed->whole_length + parsed->fraction_length != 0;
}

bool number_refuse(span word, bool bare_hex, fault *found)
{
    const char *advice = bare_hex ? "is not hex (write two's complement, with %h)" : "is no number";
    if (span_length(word) > MAX_WORD) {
        advice = "is longer than the limit of 1100 characters";
    } else if (span_is(word, "<repeats")) {
        advice = "stands for values that gdb left out: set print repeats unlimited";
    } else if (is_digit(word.start[*word.start == '-']) && span_length(word) > 3 &&
               strncmp(word.end - 3, "...", 3) == 0) {
        advice =
            "is where values were left out: print them all (gdb: set print elements unlimited)";
    } else if (*word.start == '\'' && (word.start[1] == '\\' || word.end[-1] == '\'')) {
        advice = "is a character, and no number (gdb: print/d)";
    } else if (strncmp(word.start, "...", 3) == 0) {
        advice = "stands for values that were left out: print them all, as with "
                 "np.set_printoptions(threshold=sys.maxsize), or use np.save";
    } else if (bare_hex && after(word.start, HEX_DIGITS "xXzZ_") == word.end) {
        advice = strcspn(word.start, "xX") < span_length(word) ? "has unknown (x) bits"
                                                               : "has undriven (z) bits";
    } else if (word.end[-1] == ':' && hex_value(*word.start) >= 0) {
        advice = "looks like an index or an address: remove that column";
    } else if (strcspn(word.start, ":>|") < span_length(word)) {
        advice = "is no number: if it is part of a log's prefix, remove that prefix";
    } else if (!bare_hex && after(word.start, HEX_DIGITS "_@") == word.end) {
        advice = "is no decimal number: for hex, write 0x in front or name the file *.hex";
    } else if (*word.start == '#' && name_at(word.start + 1).end == word.end) {
        advice = "is for the preprocessor: keep only the values that count";
    }
    return FAULT(found, word.start, "'%.*s' %s", SHOWN(word), advice);
}

double number_value(const number *parsed)
{
    static const double powers[MAX_EXACT_POWER + 1] = {
        1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
        1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
    };
    if (parsed->form > NUMBER_DECIMAL || parsed->too_long || parsed->digits >> 53 != 0 ||
        abs(parsed->exponent) > MAX_EXACT_POWER) {
        return strtod(parsed->word.start, NULL);
    }
    // Both operands are exact, so this rounds once.
    const double size = parsed->exponent < 0 ? (double)parsed->digits / powers[-parsed->exponent]
                                             : (double)parsed->digits * powers[parsed->exponent];
    return parsed->negative ? -size : size;
}
