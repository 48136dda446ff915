// A text file's bytes, however it was saved, as UTF-8 with lines that end in \n.
#ifndef FORMATS_TEXT_DECODING_H
#define FORMATS_TEXT_DECODING_H

#include "base/whole_file.h"

// Makes a copy without byte order marks and a terminal's colour codes. UTF-16 and UTF-32 are known
// by their mark, and false if they are broken. Other bytes stay as they are, zeros too.
bool text_decode(const char *bytes, size_t size, arena *memory, file_bytes *text, problem *trouble);

// The rest of a stream, as it is.
bool text_read_stream(FILE *stream, arena *memory, file_bytes *file, problem *trouble);

// A stream, for the caller to close, of the decoded rest of `stream`. NULL on bad input.
FILE *text_decode_stream(FILE *stream, arena *memory, problem *trouble);

#endif
