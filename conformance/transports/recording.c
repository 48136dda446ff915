// A candidate that answers from outputs recorded elsewhere.
#include "recording.h"

#include <stdlib.h>
#include <string.h>

#include "runner/case_folder.h"
#include "runner/exchange.h"
#include "runner/judge.h"
#include "transports/transports.h"

#define HASH_DIGITS 16

void add_record(recording *into, record kept)
{
    if (into->count == into->capacity) {
        into->capacity = into->capacity * 2 + 64;
        record *more = arena_take(&into->memory, into->capacity, sizeof *more);
        if (into->count != 0) {
            memcpy(more, into->records, into->count * sizeof *more);
        }
        into->records = more;
    }
    kept.order = into->count;
    into->records[into->count++] = kept;
}

bool parse_hash(const char *text, record *kept, problem *trouble)
{
    if (text == NULL || strlen(text) != HASH_DIGITS ||
        strspn(text, "0123456789abcdefABCDEF") != HASH_DIGITS) {
        return PROBLEM(trouble, "the hash must be a text of %d hex digits, as qx export gives it",
                       HASH_DIGITS);
    }
    kept->has_hash = true;
    kept->hash = strtoull(text, NULL, 16);
    return true;
}

static int by_id_then_order(const void *a, const void *b)
{
    const record *left = a;
    const record *right = b;
    const int ids = strcmp(left->id, right->id);
    return ids != 0 ? ids : (left->order > right->order) - (left->order < right->order);
}

static size_t first_not_below(const recording *all, const char *id)
{
    size_t low = 0;
    for (size_t high = all->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (strcmp(all->records[middle].id, id) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

// Where a call was recorded several times, the answer is the first that is wrong, so that a
// second try hides nothing.
static answer ask(candidate *self, const vector_case *vector, arena *memory)
{
    const recording *all = (recording *)self;
    const char *id = id_as_word(vector->id, memory);
    answer best = {.transport_status = VERDICT_MISSING,
                   .detail = "nothing is recorded for the case"};
    bool answered = false;
    for (size_t i = first_not_below(all, id); i < all->count; i++) {
        const record *kept = &all->records[i];
        if (strcmp(kept->id, id) != 0) {
            break;
        }
        const bool stale = kept->has_hash && kept->hash != fingerprint_of(&vector->call);
        answer given = {0};
        if ((stale && answered) || !all->read(all, kept, stale ? NULL : vector, memory, &given)) {
            continue;
        }
        if (stale) {
            best = (answer){.transport_status = VERDICT_STALE,
                            .detail = arena_print(memory, "%s is of another call", kept->place)};
            continue;
        }
        const verdict outcome = judge(vector, &given).outcome;
        if (outcome != VERDICT_PASS && outcome != VERDICT_UNSUPPORTED) {
            return given;
        }
        best = outcome == VERDICT_PASS || !answered ? given : best;
        answered = true;
    }
    return best;
}

static void close_recording(candidate *self)
{
    arena memory = ((recording *)self)->memory;
    arena_clear(&memory);
}

candidate *candidate_of_recording(const char *path, const link_options *link, problem *trouble)
{
    (void)link;
    arena memory = {0};
    recording *all = arena_take(&memory, 1, sizeof *all);
    all->memory = memory;
    path = arena_print(&all->memory, "%s", path);
    all->base = (candidate){
        .name = path, .option = "--recorded", .value = path, .ask = ask, .close = close_recording};
    const bool is_folder = cases_of_folder(path, &all->memory) != NULL;
    if (!(is_folder ? load_recorded_folder : load_recorded_lines)(all, path, trouble)) {
        close_recording(&all->base);
        return NULL;
    }
    if (all->count != 0) {
        qsort(all->records, all->count, sizeof *all->records, by_id_then_order);
    }
    return &all->base;
}
