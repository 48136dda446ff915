// Encodings, line endings and colour codes.
#include "formats/text_decoding.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <string.h>
#include <sys/stat.h>

#include "formats/tensor_text.h"

#define TOO_LARGE "is larger than the limit of %zu MiB for text"

static const char *wide_encoding(const char *bytes, size_t size)
{
    if (size >= 4 && (memcmp(bytes, "\xff\xfe\0\0", 4) == 0 || //
                      memcmp(bytes, "\0\0\xfe\xff", 4) == 0)) {
        return "UTF-32";
    }
    const bool marked =
        size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0);
    return marked ? "UTF-16" : NULL;
}

static bool convert(const char *encoding, const char *bytes, size_t size, arena *memory,
                    file_bytes *text, problem *trouble)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1) {
        return PROBLEM(trouble, "this system can't read %s: save the file as UTF-8", encoding);
    }
    size_t room = size / 2 * 3;
    text->data = arena_take(memory, room + 1, 1);
    char *in = (char *)bytes;
    char *out = text->data;
    size_t left = size;
    const bool good = iconv(converter, &in, &left, &out, &room) != (size_t)-1;
    iconv_close(converter);
    text->size = (size_t)(out - text->data);
    return good ||
           PROBLEM(trouble, "the %s is broken or cut short at byte %zu", encoding, size - left);
}

// Of the colour code or byte order mark at `at`; files joined with cat have later marks too.
static size_t invisible_length(const char *at)
{
    if (at[0] == '\033' && at[1] == '[') {
        const size_t length = 2 + strspn(at + 2, "0123456789;?");
        return length + (isalpha((unsigned char)at[length]) != 0);
    }
    return at[0] == '\xef' && at[1] == '\xbb' && at[2] == '\xbf' ? 3 : 0;
}

static void make_plain(file_bytes *text)
{
    char *out = text->data;
    const char *end = text->data + text->size;
    for (const char *at = text->data; at < end;) {
        const size_t invisible = invisible_length(at);
        if (invisible != 0) {
            at += invisible;
        } else if (*at == '\r') {
            // Text mode on Windows turns a device's \r\n into \r\r\n.
            at += at[1] == '\n' ? 2 : at[1] == '\r' && at[2] == '\n' ? 3 : 1;
            *out++ = '\n';
        } else {
            *out++ = *at++;
        }
    }
    *out = '\0';
    text->size = (size_t)(out - text->data);
}

bool text_decode(const char *bytes, size_t size, arena *memory, file_bytes *text, problem *trouble)
{
    if (size > TEXT_MAX_BYTES) {
        return PROBLEM(trouble, TOO_LARGE, TEXT_MAX_BYTES >> 20);
    }
    const char *encoding = wide_encoding(bytes, size);
    if (encoding == NULL) {
        *text = (file_bytes){arena_take(memory, size + 1, 1), size};
        memcpy(text->data, size != 0 ? bytes : "", size);
    } else if (!convert(encoding, bytes, size, memory, text, trouble)) {
        return false;
    }
    make_plain(text);
    return true;
}

bool text_read_stream(FILE *stream, arena *memory, file_bytes *file, problem *trouble)
{
    struct stat status;
    const bool sized = fstat(fileno(stream), &status) == 0 && S_ISREG(status.st_mode);
    *file = (file_bytes){0};
    for (size_t room = sized ? (size_t)status.st_size : 1 << 16; room <= TEXT_MAX_BYTES;
         room = 2 * room + (room == 0)) {
        char *data = arena_take(memory, room + 1, 1);
        memcpy(data, file->size != 0 ? file->data : "", file->size);
        file->data = data;
        file->size += fread(data + file->size, 1, room + 1 - file->size, stream);
        if (file->size <= room) {
            return !ferror(stream) || PROBLEM(trouble, "can't read: %s", strerror(errno));
        }
    }
    return PROBLEM(trouble, TOO_LARGE, TEXT_MAX_BYTES >> 20);
}

FILE *text_decode_stream(FILE *stream, arena *memory, problem *trouble)
{
    arena passing = {0};
    file_bytes text;
    problem_write(trouble, "there is no memory to read it");
    const bool good = text_read_stream(stream, &passing, &text, trouble) &&
                      text_decode(text.data, text.size, memory, &text, trouble);
    arena_clear(&passing);
    return good ? fmemopen(text.data, text.size, "r") : NULL;
}
