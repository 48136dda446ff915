// A failure in words.
#ifndef EXPLAIN_DESCRIBE_H
#define EXPLAIN_DESCRIBE_H

#include <stdio.h>

#include "ref/mistakes.h"
#include "runner/session.h"

// What went wrong, in a phrase with no line break: "12 of 67 elements differ, all by 1".
void describe_headline(FILE *stream, const result *failed);

// Indented lines: the first elements that differ, the case's purpose and the port's log.
void describe_details(FILE *stream, const result *failed);

// Its two parts. The steps are the reference's, for the first element.
void describe_elements(FILE *stream, const result *failed, size_t most, bool with_steps);
void describe_context(FILE *stream, const result *failed);

// A valid call's inputs and settings, after a space: " i8 [1, 4, 4, 2], padding same".
void describe_call(FILE *stream, const qx_call *call);

// Of a shrunk case: "Shrunk to f32 [1], it still fails:".
void describe_shrunk(FILE *stream, const result *part);

// The command that runs the case alone; `suite_options` are those that generate it.
void describe_replay(FILE *stream, const result *failed, const char *suite_options);

// The fewest digits that read back as the same number.
void describe_real(FILE *stream, double value, bool is_f32);

// The reference's way to one element. With `to_wanted` it is empty unless it ends at the code that
// the call holds, which may be another arithmetic's.
ref_trace trace_of(const qx_call *call, size_t output, size_t element, bool to_wanted);

// One element as people read it; a float also with its bits.
void describe_value(FILE *stream, qx_type type, const void *data, size_t element);

// Prints `word` so that a POSIX shell reads it back as one word, and a terminal shows it as text.
void print_shell_word(FILE *stream, const char *word);

#endif
