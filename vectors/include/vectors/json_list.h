// Lists whose numbers stay in the text, since a Jansson node takes 40 bytes for each.
//
// A long run of numbers and short words at the start of a list is parsed as one entry, a stand-in.
// So a list that may be long is read through this header, and its text must outlive it.
#ifndef VECTORS_JSON_LIST_H
#define VECTORS_JSON_LIST_H

#include <jansson.h>
#include <stdbool.h>

#define JSON_STAND_IN_BYTES 64

// If a long run starts at `text`, just after a '[', spells its stand-in and returns the run's
// length; otherwise 0. A stand-in starts with \u0000, which no other string may hold.
size_t json_run_at(const char *text, bool lenient, char stand_in[JSON_STAND_IN_BYTES]);

// If Python's NaN, Infinity or -Infinity is at `text`, its length and the string for it; or 0.
size_t json_bare_word_at(const char *text, const char **quoted);

// The number of entries; 0 for what isn't a list.
size_t json_list_size(const json_t *list);

typedef struct json_entries {
    const json_t *list;
    size_t index;    // of the next entry that Jansson holds
    const char *run; // what is left of the run
    size_t left;     // entries in that
    json_t *integer; // these three are filled anew for each entry of the run
    json_t *real;
    json_t *word;
} json_entries;

json_entries json_entries_open(const json_t *list);

// The entry is valid until the next call. NULL after the last.
const json_t *json_entries_next(json_entries *entries);

void json_entries_close(json_entries *entries);

#endif
