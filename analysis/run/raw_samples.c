// Tells codes from floats in raw bytes.
#include "raw_samples.h"

#include <math.h>
#include <string.h>

#include "formats/tensor_file.h"

// These count only the words that tell something.
#define MOST_WORDS 65536
#define FEWEST_WORDS 16

#define MAX_WORD_BYTES 8
#define BINS 32

// Zeros are the same in every type, and a float that fills a stretch is only one witness.
static bool tells_something(const uint8_t *word, const uint8_t *before, size_t word_bytes)
{
    const bool is_one_byte_repeated = memcmp(word, word + 1, word_bytes - 1) == 0;
    return is_one_byte_repeated ? word[0] != 0 : memcmp(word, before, word_bytes) != 0;
}

// Floats of very many sizes have top bytes in most bins, but not all, beside random low bytes.
// Among 512 random bytes, a bin stays empty about once in 360,000 times.
static bool shuns_a_bin(const uint64_t *top, const uint64_t *other, uint64_t words)
{
    bool shunned = false;
    bool evenly = words >= 512;
    for (size_t bin = 0; bin < BINS; bin++) {
        shunned = shunned || top[bin] == 0;
        evenly = evenly && other[bin] >= words / BINS / 4;
    }
    return shunned && evenly;
}

// A float's top byte is its sign and exponent, which keep to a few values whatever the data's
// scale, and its other bytes follow other laws. In a run of codes, every place in a word looks
// alike. So the words may be floats if two top bytes fall in one bin at least twice as often as a
// top byte and one from some other place do. For codes that ratio is near 1.
static bool stands_out(const uint64_t *top, const uint64_t *other, uint64_t words)
{
    uint64_t among_tops = 0;
    uint64_t across = 0;
    for (size_t bin = 0; bin < BINS; bin++) {
        among_tops += top[bin] * top[bin];
        across += top[bin] * other[bin];
    }
    among_tops -= words; // no byte is paired with itself
    return among_tops >= 2 * across || shuns_a_bin(top, other, words);
}

bool may_hold_wider_words(FILE *stream, size_t element_bytes, size_t word_bytes)
{
    uint64_t counts[MAX_WORD_BYTES][BINS] = {{0}};
    uint8_t word[MAX_WORD_BYTES] = {0};
    uint8_t before[MAX_WORD_BYTES] = {0};
    uint64_t words = 0;
    bool readable = fseeko(stream, 0, SEEK_SET) == 0;
    while (readable && words < MOST_WORDS) {
        readable = fread(word, word_bytes, 1, stream) == 1;
        if (readable && tells_something(word, before, word_bytes)) {
            memcpy(before, word, sizeof word);
            words++;
            for (size_t place = 0; place < word_bytes; place++) {
                counts[place][word[place] / (256 / BINS)]++;
            }
        }
    }
    const uint64_t *top = counts[word_bytes - 1];
    bool differs = words < FEWEST_WORDS;
    for (size_t place = element_bytes - 1; place < word_bytes - 1; place += element_bytes) {
        // A big-endian float has its top byte first.
        differs = differs || stands_out(top, counts[place], words) ||
                  (element_bytes == 1 && stands_out(counts[0], counts[place + 1], words));
    }
    return differs;
}

bool holds_everyday_f32(FILE *stream)
{
    size_t seen = 0;
    float word = 0;
    const qx_tensor one = {.type = QX_F32, .data = &word};
    if (fseeko(stream, 0, SEEK_SET) != 0) {
        return false;
    }
    while (seen < MOST_WORDS && fread(&word, sizeof word, 1, stream) == 1) {
        swap_if_big_endian(&one);
        if (word != 0 && !(fabsf(word) > 0x1p-60F && fabsf(word) < 0x1p24F)) {
            return false;
        }
        seen += word != 0;
    }
    return seen != 0;
}
