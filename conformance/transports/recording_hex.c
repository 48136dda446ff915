// Reads a Verilog memory file: hex words, comments and @addresses, which may come in any order.
#include "formats/text_cleaning.h"
#include "formats/text_decoding.h"
#include "formats/text_number.h"
#include "recording.h"

static bool parse_word(span word, number *value, fault *found)
{
    if (strncmp(word.start, "0x", 2) == 0 && is_among(word.start[2], HEX_DIGITS)) {
        return FAULT(found, word.start,
                     "'%.*s' has unknown (x) bits, or a 0x in front, which must go", SHOWN(word));
    }
    if (strcspn(word.start, "xX" SPACES) < span_length(word) || !number_parse(word, true, value)) {
        return number_refuse(word, true, found);
    }
    return value->whole_length <= 16 ||
           FAULT(found, word.start, "'%.*s' has more than 16 digits", SHOWN(word));
}

// A word wider than its type must hold a value of the type, so that dropping its high bits can't
// hide a missing clamp.
static bool check_width(const number *value, qx_type type, fault *found)
{
    const size_t width = value->whole_length * 4;
    const size_t bits = element_bits(type);
    if (width <= bits) {
        return true;
    }
    const bool is_signed = qx_type_in(type, QX_INTEGER_TYPES) && type != QX_U8;
    const uint64_t high = value->digits >> (bits - is_signed);
    const uint64_t ones = UINT64_MAX >> (64 - width) >> (bits - is_signed);
    return high == 0 || (is_signed && high == ones) ||
           FAULT(found, value->word.start, "'%.*s' is outside %s", SHOWN(value->word),
                 qx_type_name(type));
}

static bool read_words(const char *at, const qx_tensor *tensor, void *data, arena *memory,
                       fault *found)
{
    const size_t count = qx_elements_of(tensor);
    bool *given = arena_take(memory, count, sizeof *given);
    for (uint64_t address = 0; *(at = after(at, SPACES)) != '\0';) {
        const span word = {at, at + strcspn(at, SPACES)};
        number value = {0};
        at = word.end;
        if (*word.start == '@' && span_length(word) > 1) {
            if (!parse_word((span){word.start + 1, word.end}, &value, found)) {
                return false;
            }
            address = value.digits;
        } else if (address >= count) {
            return FAULT(found, word.start, "'%.*s' lies beyond the output's %zu elements",
                         SHOWN(word), count);
        } else if (given[address]) {
            return FAULT(found, word.start, "element %zu is given twice", (size_t)address);
        } else if (parse_word(word, &value, found) && check_width(&value, tensor->type, found)) {
            qx_store_element(tensor->type, data, (size_t)address, (int64_t)value.digits);
            given[address++] = true;
        } else {
            problem_locate(&found->cause, "element %zu", (size_t)address);
            return false;
        }
    }
    const bool *missing = memchr(given, false, count);
    return missing == NULL ||
           FAULT(found, NULL, "element %zu of %zu is missing", (size_t)(missing - given), count);
}

bool read_hex_memory(FILE *stream, const qx_tensor *tensor, void *data, size_t *line, arena *memory,
                     problem *trouble)
{
    file_bytes text;
    *line = 0;
    if (!text_read_stream(stream, memory, &text, trouble) ||
        !text_decode(text.data, text.size, memory, &text, trouble)) {
        return false;
    }
    fault found = {0};
    if (refuse_zero_byte(&text, &found) && blank_comments(text.data, &found) &&
        read_words(text.data, tensor, data, memory, &found)) {
        return true;
    }
    *trouble = found.cause;
    *line = found.at != NULL ? line_of(text.data, found.at) : 0;
    return false;
}
