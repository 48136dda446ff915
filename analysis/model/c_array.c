// Finds a model among a C file's arrays by its mark, "TFL3".
#include "c_array.h"

#include "formats/tensor_text.h"
#include "formats/text_decoding.h"
#include "formats/text_words.h"

#define MARK "(0x54|84)u?\\s*,\\s*(0x46|70)u?\\s*,\\s*(0x4c|76)u?\\s*,\\s*(0x33|51)"

static char *find_pattern(char *text, const char *pattern)
{
    regex_t compiled;
    regmatch_t found;
    pattern_compile(&compiled, pattern, REG_ICASE);
    const bool matches = regexec(&compiled, text, 1, &found, 0) == 0;
    regfree(&compiled);
    return matches ? text + found.rm_so : NULL;
}

bool model_from_c_array(const char *path, file_bytes *file, arena *memory, problem *trouble)
{
    file_bytes text;
    char *start = text_decode(file->data, file->size, memory, &text, trouble)
                      ? find_pattern(text.data, MARK)
                      : NULL;
    if (start == NULL) {
        return true;
    }
    while (start != text.data && *start != '{') {
        start--;
    }
    // What surrounds the array may be any C or C++. Lines keep their numbers.
    blank_out(text.data, start);
    char *end = find_pattern(start, "[}]\\s*;");
    if (end != NULL && find_pattern(end, MARK) != NULL) {
        return PROBLEM(trouble, "%s: holds more than one model: keep only one", path);
    }
    const size_t size = end != NULL ? (size_t)(end + 1 - text.data) : text.size;
    const text_request request = {.path = path, .style = TEXT_C, .type = QX_I8};
    text_scan scan;
    text_tensor array;
    if (!tensor_text_scan(text.data, size, &request, memory, &scan, trouble) ||
        !tensor_text_convert(&scan, &request, memory, &array, trouble)) {
        return false;
    }
    *file = (file_bytes){.data = array.tensor.data, .size = qx_elements_of(&array.tensor)};
    return true;
}
