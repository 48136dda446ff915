// Writes and reads the marks of a baseline.
#include "runner/baseline.h"

#include <inttypes.h>
#include <stdlib.h>

#include "runner/exchange.h"
#include "vectors/jsonl.h"

// Users keep baselines, so neither this nor the digests may change.
#define MARK_START " [failure "
#define OF_PORT " of port "
#define MARK MARK_START "%016" PRIx64 "-%08" PRIx32 "-%c" OF_PORT "%zu/%zu %s]"

static uint64_t case_digest_of(const vector_case *vector)
{
    // A failure under one profile file is unknown under another.
    return fingerprint_of(&vector->call) ^ ((uint64_t)case_own_digest(vector) << 32) ^
           qx_digest(QX_DIGEST_START, vector->id, strlen(vector->id));
}

static uint32_t with_number(uint32_t digest, uint64_t number)
{
    for (int shift = 0; shift < 64; shift += 8) {
        digest = qx_digest(digest, &(uint8_t){(uint8_t)(number >> shift)}, 1);
    }
    return digest;
}

static uint32_t with_wrong_elements(uint32_t digest, const result *seen)
{
    const qx_call *call = &seen->vector->call;
    for (size_t output = 0; output < call->output_count; output++) {
        const qx_tensor *wanted = &call->outputs[output];
        const size_t count = qx_elements_of(wanted);
        for (size_t i = 0; i < count; i++) {
            if (!element_matches(seen->vector, seen->given, output, i)) {
                const int64_t got = qx_load_element(wanted->type, seen->given->outputs[output], i);
                digest = with_number(with_number(with_number(digest, output), i), (uint64_t)got);
            }
        }
    }
    return digest;
}

uint32_t failure_digest_of(const result *seen)
{
    const answer *given = seen->given;
    const uint32_t digest = with_number(QX_DIGEST_START, seen->judged.outcome);
    if (seen->judged.outcome == VERDICT_CRASH) {
        return with_number(digest, given->trespass);
    }
    if (seen->judged.outcome != VERDICT_MISMATCH) {
        return digest;
    }
    // The values that come with a misdeed may differ from run to run.
    if (given->found.misdeed != QX_MISDEED_NONE) {
        return with_number(with_number(digest, UINT64_MAX), given->found.misdeed);
    }
    return seen->judged.differing != 0 ? with_wrong_elements(digest, seen)
                                       : with_number(digest, (uint32_t)given->found.status);
}

bool baseline_takes(const result *seen)
{
    const verdict outcome = seen->judged.outcome;
    return (seen->counted == STANDING_FAILED || seen->counted == STANDING_KNOWN) &&
           seen->vector->unknown == NULL && outcome != VERDICT_MISSING &&
           outcome != VERDICT_STALE &&
           (outcome != VERDICT_HARNESS_ERROR || seen->given->unfit_value);
}

// A name's bytes needn't be text that JSON can carry.
static const char *name_in_mark(const candidate *tested, arena *memory)
{
    char *name = arena_print(memory, "%s", tested->name);
    for (char *at = name; *at != '\0'; at++) {
        *at = (char)(*at >= ' ' && *at <= '~' ? *at : '?');
    }
    return name;
}

const char *baseline_mark(const result *failed, size_t candidate_count, arena *memory)
{
    const verdict outcome = failed->judged.outcome;
    return arena_print(memory, MARK, case_digest_of(failed->vector), failure_digest_of(failed),
                       outcome == VERDICT_CRASH || outcome == VERDICT_TIMEOUT ? 'u' : 'a',
                       failed->candidate_index + 1, candidate_count,
                       name_in_mark(failed->tested, memory));
}

const char *baseline_mark_as_saved(const char *mark, const result *saved, arena *memory)
{
    const char *port = strstr(mark, OF_PORT);
    return arena_print(memory, "%.*s-%08" PRIx32 "%s", (int)(port - mark), mark,
                       failure_digest_of(saved), port);
}

size_t length_before_mark(const char *source)
{
    const char *mark = strstr(source, MARK_START);
    return mark != NULL ? (size_t)(mark - source) : strlen(source);
}

// `marked` ends with the mark's bracket.
static bool has_name(const candidate *tested, const char *marked)
{
    arena memory = {0};
    const bool same =
        strcmp(marked, arena_print(&memory, "%s]", name_in_mark(tested, &memory))) == 0;
    arena_clear(&memory);
    return same;
}

// By name; failing that by place, since a name may hold a version or a path.
static size_t candidate_for(const session *run, const char *name, size_t place, size_t count)
{
    const size_t by_place = count == run->candidate_count ? place - 1 : SIZE_MAX;
    if (by_place != SIZE_MAX && has_name(run->candidates[by_place], name)) {
        return by_place;
    }
    for (size_t i = 0; i < run->candidate_count; i++) {
        if (has_name(run->candidates[i], name)) {
            return i;
        }
    }
    return by_place;
}

// Moves past a number and the text that must follow it. `*at` becomes NULL if they aren't there.
static uint64_t take_number(const char **at, int base, const char *follower)
{
    if (*at == NULL) {
        return 0;
    }
    char *end = NULL;
    const uint64_t number = strtoull(*at, &end, base);
    const size_t length = strlen(follower);
    *at = end != *at && strncmp(end, follower, length) == 0 ? end + length : NULL;
    return number;
}

static bool read_mark(const char *source, const session *run, known_failure *entry)
{
    const char *at = source != NULL ? strstr(source, MARK_START) : NULL;
    at = at != NULL ? at + strlen(MARK_START) : NULL;
    entry->case_digest = take_number(&at, 16, "-");
    entry->failure_digest = (uint32_t)take_number(&at, 16, "-");
    if (at == NULL || (*at != 'u' && *at != 'a')) {
        return false;
    }
    entry->unanswered = *at++ == 'u';
    entry->saved_failure_digest = entry->failure_digest;
    if (*at == '-') {
        at++;
        entry->saved_failure_digest = (uint32_t)take_number(&at, 16, OF_PORT);
    } else {
        at = strncmp(at, OF_PORT, strlen(OF_PORT)) == 0 ? at + strlen(OF_PORT) : NULL;
    }
    const size_t place = (size_t)take_number(&at, 10, "/");
    const size_t count = (size_t)take_number(&at, 10, " ");
    if (at == NULL || place == 0 || place > count) {
        return false;
    }
    entry->candidate_index = candidate_for(run, at, place, count);
    return true;
}

typedef struct baseline_reader {
    const session *run;
    baseline *known;
    size_t capacity;
    arena *memory;
    const char *unmarked_id;
} baseline_reader;

static bool add_entry(void *user, const vector_case *vector)
{
    baseline_reader *reader = user;
    baseline *known = reader->known;
    known_failure entry = {0};
    if (!read_mark(vector->source, reader->run, &entry)) {
        reader->unmarked_id = arena_print(reader->memory, "%.100s", vector->id);
        return false;
    }
    entry.saved_digest = vector->unknown == NULL ? case_digest_of(vector) : 0;
    if (known->count == reader->capacity) {
        reader->capacity *= 2;
        known->entries = memcpy(arena_take(reader->memory, reader->capacity, sizeof entry),
                                known->entries, known->count * sizeof entry);
    }
    known->entries[known->count++] = entry;
    return true;
}

static int compare_entries(const void *first, const void *second)
{
    const known_failure *a = first;
    const known_failure *b = second;
    if (a->candidate_index != b->candidate_index) {
        return a->candidate_index < b->candidate_index ? -1 : 1;
    }
    return (a->case_digest > b->case_digest) - (a->case_digest < b->case_digest);
}

bool baseline_read(const char *path, const session *run, baseline *known, arena *memory,
                   problem *trouble)
{
    baseline_reader reader = {.run = run, .known = known, .capacity = 16, .memory = memory};
    *known = (baseline){.entries = arena_take(memory, reader.capacity, sizeof(known_failure))};
    if (!jsonl_read_file(path, add_entry, &reader, trouble)) {
        return false;
    }
    qsort(known->entries, known->count, sizeof(known_failure), compare_entries);
    return reader.unmarked_id == NULL ||
           PROBLEM(trouble,
                   "%s: case %s doesn't say how it failed (--known takes a file that "
                   "--save-failures wrote)",
                   path, reader.unmarked_id);
}

static known_failure *find_entry(const baseline *known, size_t candidate_index, uint64_t digest)
{
    const known_failure key = {.candidate_index = candidate_index, .case_digest = digest};
    return bsearch(&key, known->entries, known->count, sizeof key, compare_entries);
}

expectation baseline_expects(const session *run, size_t candidate_index, const vector_case *vector)
{
    if (run->known == NULL || vector->unknown != NULL) {
        return (expectation){0};
    }
    const uint64_t digest = case_digest_of(vector);
    known_failure mark = {0};
    const bool replayed = read_mark(vector->source, run, &mark);
    known_failure *entry = find_entry(run->known, candidate_index, digest);
    if (entry != NULL) {
        return (expectation){entry, entry->failure_digest, replayed, false};
    }
    const known_failure *saved =
        replayed ? find_entry(run->known, mark.candidate_index, mark.case_digest) : NULL;
    if (saved == NULL || saved->saved_digest != digest) {
        return (expectation){0};
    }
    entry = find_entry(run->known, candidate_index, mark.case_digest);
    return (expectation){entry, saved->saved_failure_digest, true, entry != saved};
}

size_t baseline_not_run(const baseline *known)
{
    size_t count = 0;
    for (size_t i = 0; known != NULL && i < known->count; i++) {
        count += !known->entries[i].was_run;
    }
    return count;
}
