// Tells a tensor file's format from its first bytes. Its size never decides.
#include "content.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define SEPARATORS " \t\r\n,;[](){}\""
#define FEWEST_BYTES_TO_DOUBT 4 // fewer random bytes spell a number too often
#define FEWEST_BYTES_OF_PROSE 32

tensor_format format_by_magic(const unsigned char *start, size_t size)
{
    if (size >= 6 && memcmp(start, "\x93NUMPY", 6) == 0) {
        return TENSOR_NPY;
    }
    if (size >= 22 && (memcmp(start, "PK\3\4", 4) == 0 || memcmp(start, "PK\5\6", 4) == 0)) {
        return TENSOR_NPZ;
    }
    // The length of a header, in 64 bits, and then its JSON.
    if (size >= 10 && memcmp(start + 4, "\0\0\0\0{\"", 6) == 0) {
        return TENSOR_SAFETENSORS;
    }
    return TENSOR_FORMAT_UNKNOWN;
}

bool starts_as_index(const unsigned char *start, size_t size)
{
    char text[CONTENT_BYTES + 1] = "";
    memcpy(text, start, size);
    return text[0] == '{' && strstr(text, "\"weight_map\"") != NULL;
}

typedef struct glimpse {
    char text[CONTENT_BYTES + 1]; // one byte a character, with '?' for those beyond ASCII
    size_t length;
    size_t strays; // controls that text doesn't have, and bytes that aren't UTF-8
    size_t lines;
    size_t words;
    size_t numbers;
} glimpse;

static void add_character(glimpse *seen, unsigned point)
{
    const bool control = point < ' ' && !isspace((int)point) && point != '\033';
    seen->strays += control;
    seen->lines += point == '\n' || point == '\r';
    seen->text[seen->length++] = (char)(control || point >= 0x7f ? '?' : point);
}

static void decode(glimpse *seen, const unsigned char *start, size_t size)
{
    const bool little = size >= 2 && memcmp(start, "\xff\xfe", 2) == 0;
    if (little || (size >= 2 && memcmp(start, "\xfe\xff", 2) == 0)) {
        for (size_t i = 2; i + 1 < size; i += 2) {
            const unsigned point = (unsigned)start[i + little] << 8 | start[i + !little];
            seen->strays += point >= 0x3000;
            add_character(seen, point);
        }
        return;
    }
    for (size_t i = size >= 3 && memcmp(start, "\xef\xbb\xbf", 3) == 0 ? 3 : 0; i < size;) {
        unsigned char character[5] = {0};
        memcpy(character, start + i, size - i < 4 ? size - i : 4);
        const size_t length = start[i] < 0x80 ? 1 : printable_length(character);
        seen->strays += length == 0;
        add_character(seen, start[i]);
        i += length != 0 ? length : 1;
    }
}

static bool is_number(const char *word)
{
    char *end = NULL;
    (void)strtod(word, &end);
    return end != word && end[strspn(end, "fFuUlL")] == '\0';
}

static void count_words(glimpse *seen)
{
    char *rest = NULL;
    for (const char *word = strtok_r(seen->text, SEPARATORS, &rest); word != NULL;
         word = strtok_r(NULL, SEPARATORS, &rest)) {
        seen->words++;
        seen->numbers += is_number(word) || (strlen(word) % 2 == 0 &&
                                             word[strspn(word, "0123456789abcdefABCDEF")] == '\0');
    }
}

// A dark picture's bytes may all be printable, but they don't fall into numbers.
static bool reads_as_text(const unsigned char *start, size_t size)
{
    glimpse seen = {0};
    decode(&seen, start, size);
    const bool separated = strpbrk(seen.text, SEPARATORS) != NULL;
    count_words(&seen);
    if (seen.strays > seen.length / 32 || seen.numbers == 0 || !separated) {
        return false;
    }
    return seen.numbers == seen.words ||
           (seen.length >= FEWEST_BYTES_OF_PROSE && seen.numbers * 2 >= seen.words) ||
           (seen.length >= FEWEST_BYTES_OF_PROSE && seen.lines != 0 && seen.strays == 0);
}

bool settle_format(tensor_name *name, const unsigned char *start, size_t size, problem *trouble)
{
    if (name->prefixed) {
        return true;
    }
    const tensor_format announced = format_by_magic(start, size);
    const char *ending = strrchr(name->path, '.');
    if (announced != TENSOR_FORMAT_UNKNOWN) {
        name->format = announced;
        name->type = QX_ABSENT;
    } else if (name->format == TENSOR_FORMAT_UNKNOWN) {
        name->format = reads_as_text(start, size) ? TENSOR_TXT : TENSOR_RAW;
    } else if (name->format == TENSOR_RAW && strcasecmp(ending, ".raw") != 0 &&
               size >= FEWEST_BYTES_TO_DOUBT && reads_as_text(start, size)) {
        return PROBLEM(trouble, "is named like raw bytes, but reads as text; say which it is with "
                                "raw: or txt: in front, or with the ending .raw or .txt");
    }
    return true;
}

text_style text_style_of(tensor_format format)
{
    static const text_style styles[TENSOR_FORMAT_UNKNOWN + 1] = {[TENSOR_CSV] = TEXT_CSV,
                                                                 [TENSOR_TXT] = TEXT_PLAIN,
                                                                 [TENSOR_C] = TEXT_C,
                                                                 [TENSOR_HEX] = TEXT_HEX};
    return styles[format];
}
