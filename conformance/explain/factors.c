// Takes one factor of each kind, with its label.
#include "factors.h"

#include <math.h>

static void read_factor(factor_reader *r, factor label, double value)
{
    if (r->count == MAX_FACTORS) {
        return;
    }
    if (r->labels != NULL) {
        label.derived = label.derived || r->derived;
        label.of_data = r->of_data;
        label.of_tail = r->of_tail;
        r->labels[r->count] = label;
    }
    r->values[r->count++] = (float)value;
}

void read_flag(factor_reader *r, const char *phrase, const char *opposite, double value)
{
    read_factor(r, (factor){.kind = FACTOR_FLAG, .name = phrase, .opposite = opposite}, value);
}

void read_count(factor_reader *r, const char *noun, double value)
{
    read_factor(r, (factor){.kind = FACTOR_COUNT, .name = noun}, value);
}

void read_bits(factor_reader *r, const char *noun, double value)
{
    int bits = 8;
    while (bits < 64 && (value >= ldexp(1, bits - 1) || value < -ldexp(1, bits - 1))) {
        bits += 4;
    }
    read_factor(r, (factor){.kind = FACTOR_BITS, .name = noun}, isnan(value) ? (double)NAN : bits);
}

void read_length(factor_reader *r, const char *noun, double value)
{
    read_count(r, noun, value);
    for (unsigned lanes = 2; lanes <= 16; lanes *= 2) {
        const double left = fmod(value, lanes);
        const factor divides = {
            .kind = FACTOR_FLAG,
            .name = lanes == 2 ? LABEL(r, "when %s is even", noun)
                               : LABEL(r, "when %s is a multiple of %u", noun, lanes),
            .opposite = lanes == 2 ? LABEL(r, "when %s is odd", noun)
                                   : LABEL(r, "when %s is not a multiple of %u", noun, lanes),
            .modulus = lanes,
        };
        read_factor(r, divides, isnan(value) ? value : left == 0);
        if (lanes > 2) {
            read_factor(r, (factor){FACTOR_RESIDUE, noun, NULL, lanes, .derived = true},
                        left == 0 ? (double)NAN : left);
        }
    }
}

void read_equalities(factor_reader *r, const char *const nouns[3], const size_t sizes[3])
{
    for (size_t a = 0; a < 2; a++) {
        for (size_t b = a + 1; b < 3; b++) {
            const factor equal = {.kind = FACTOR_FLAG,
                                  .name = LABEL(r, "when %s equals %s", nouns[a], nouns[b]),
                                  .derived = true};
            read_factor(r, equal, sizes[a] == sizes[b]);
        }
    }
}
