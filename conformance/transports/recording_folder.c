// Reads the answers that a testbench has written into an exported folder.
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "conformance/wire.h"
#include "core/elements.h"
#include "formats/lines.h"
#include "recording.h"
#include "runner/case_folder.h"

#define BLANKS " \t\r"

// The words of a text file, a line at a time.
typedef struct word_reader {
    line_reader lines;
    const char *rest;
    arena *memory;
} word_reader;

// Only a regular file, since a pipe would never end.
static FILE *open_regular(const char *path, problem *trouble)
{
    struct stat status;
    const bool special = stat(path, &status) == 0 && !S_ISREG(status.st_mode);
    FILE *stream = special ? NULL : fopen(path, "rb");
    if (stream == NULL) {
        problem_write(trouble, "%s: can't open: %s", path,
                      special ? "it is not a regular file" : strerror(errno));
    }
    return stream;
}

// At the end of the file the line has no words.
static bool next_line(word_reader *in, problem *trouble)
{
    const bool good = line_next(&in->lines, trouble);
    in->rest = good && in->lines.text != NULL ? in->lines.text : "";
    return good;
}

// "" at the end of the line.
static const char *next_word(word_reader *in)
{
    const char *start = in->rest + strspn(in->rest, BLANKS);
    in->rest = start + strcspn(start, BLANKS);
    return arena_print(in->memory, "%.*s", (int)(in->rest - start), start);
}

// Has `parse` read the file, and puts the place in front of its complaint.
static bool read_text(const char *path, bool (*parse)(word_reader *, void *, problem *), void *into,
                      arena *memory, problem *trouble)
{
    word_reader in = {.lines.stream = open_regular(path, trouble), .memory = memory};
    if (in.lines.stream == NULL) {
        return false;
    }
    const bool good = next_line(&in, trouble) && parse(&in, into, trouble);
    if (!good) {
        problem_locate(trouble, "%s:%zu", path, in.lines.number);
    }
    fclose(in.lines.stream);
    line_reader_free(&in.lines);
    return good;
}

static bool parse_status(word_reader *in, void *into, problem *trouble)
{
    const char *word = next_word(in);
    const int32_t status = qx_value_named(&qx_status_names, word);
    if (status < 0) {
        return PROBLEM(trouble, "'%.40s' is not ok, unsupported or an error such as scale", word);
    }
    *(qx_status *)into = (qx_status)status;
    const bool alone = next_word(in)[0] == '\0';
    return next_line(in, trouble) &&
           ((alone && in->lines.text == NULL) || PROBLEM(trouble, "want only one word"));
}

static bool get_from_stream(void *self, uint8_t *bytes, size_t count)
{
    return fread(bytes, 1, count, self) == count;
}

static bool read_raw(FILE *stream, const qx_tensor *output, void *data, problem *trouble)
{
    qx_wire_in in = {.get = get_from_stream, .self = stream};
    qx_get_elements(&in, output->type, data, qx_elements_of(output));
    return (!in.broken && getc(stream) == EOF) ||
           PROBLEM(trouble, "is %s than the output's %zu bytes", in.broken ? "shorter" : "longer",
                   qx_tensor_bytes(output));
}

static const char *output_path(const recording *all, const record *kept, size_t index,
                               arena *memory)
{
    return arena_print(memory, "%s/output%zu.%s", kept->place, index, all->raw ? "bin" : "hex");
}

static bool read_output(const char *path, bool raw, const qx_tensor *output, void *data,
                        bool *unfit_value, arena *memory, problem *trouble)
{
    FILE *stream = open_regular(path, trouble);
    if (stream == NULL) {
        return false;
    }
    size_t line = 0;
    const bool good = raw ? read_raw(stream, output, data, trouble)
                          : read_hex_memory(stream, output, data, &line, memory, trouble);
    fclose(stream);
    if (!good) {
        *unfit_value = line != 0; // a missing element has no line
        problem_locate(trouble, "%s%s", path, line != 0 ? arena_print(memory, ":%zu", line) : "");
    }
    return good;
}

static bool is_there(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 || errno != ENOENT;
}

static bool is_empty_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size == 0;
}

static bool read_answer(const recording *all, const record *kept, const vector_case *vector,
                        arena *memory, answer *given)
{
    const char *status_path = arena_print(memory, "%s/" FOLDER_STATUS, kept->place);
    // So a testbench, which can't delete files, withdraws an earlier run's answer.
    if (is_empty_file(status_path)) {
        return false;
    }
    const bool has_status = is_there(status_path);
    bool recorded = has_status;
    const size_t count = vector != NULL ? vector->call.output_count : 1;
    for (size_t i = 0; !recorded && i < count; i++) {
        recorded = is_there(output_path(all, kept, i, memory));
    }
    if (!recorded || vector == NULL) {
        return recorded;
    }
    problem trouble;
    bool unfit_value = false;
    bool good =
        !has_status || read_text(status_path, parse_status, &given->found.status, memory, &trouble);
    given->outputs = arena_take(memory, count, sizeof *given->outputs);
    for (size_t i = 0; good && given->found.status == QX_OK && i < count; i++) {
        const qx_tensor *output = &vector->call.outputs[i];
        given->outputs[i] = arena_take(memory, qx_tensor_bytes(output), 1);
        // Where a refusal is due, any answer is wrong, whatever its files hold.
        good = vector->error != QX_OK ||
               read_output(output_path(all, kept, i, memory), all->raw, output, given->outputs[i],
                           &unfit_value, memory, &trouble);
    }
    if (!good) {
        *given = (answer){.transport_status = VERDICT_HARNESS_ERROR,
                          .detail = arena_print(memory, "%s", trouble.text),
                          .unfit_value = unfit_value};
    }
    return true;
}

static bool parse_description(word_reader *in, void *into, problem *trouble)
{
    record *kept = into;
    while (kept->id == NULL || !kept->has_hash) {
        const char *key = next_word(in);
        if (key[0] == '\0') {
            return PROBLEM(trouble, "the id or the hash is missing");
        }
        if (strcmp(key, "id") == 0) {
            kept->id = next_word(in);
        }
        if ((strcmp(key, "hash") == 0 && !parse_hash(next_word(in), kept, trouble)) ||
            !next_line(in, trouble)) {
            return false;
        }
    }
    return true;
}

static bool parse_opening(word_reader *in, recording *all, problem *trouble)
{
    const bool ours = strcmp(next_word(in), FOLDER_MAGIC) == 0;
    char *end = NULL;
    const long format = strtol(next_word(in), &end, 10);
    if (ours && format > FOLDER_FORMAT) {
        return PROBLEM(trouble, "format %ld is newer than this qx reads (%d): update qx", format,
                       FOLDER_FORMAT);
    }
    const char *encoding = next_word(in);
    if (ours && in->rest[0] == '\r') {
        return PROBLEM(trouble, "lines must end with LF or CR LF, not CR alone");
    }
    all->raw = strcmp(encoding, "raw") == 0;
    return (ours && format >= 1 && *end == '\0' && (all->raw || strcmp(encoding, "hex") == 0)) ||
           PROBLEM(trouble, "this is not the index of a folder that qx export wrote");
}

static bool parse_index(word_reader *in, void *into, problem *trouble)
{
    recording *all = into;
    if (!parse_opening(in, all, trouble)) {
        return false;
    }
    while (next_line(in, trouble)) {
        const char *name = next_word(in);
        if (name[0] == '\0') {
            return true;
        }
        if (strpbrk(name, "/.") != NULL) {
            return PROBLEM(trouble, "'%.64s' is not the name of a case's folder", name);
        }
        record kept = {.place = arena_print(in->memory, "%s/%s", all->base.value, name)};
        if (!is_there(kept.place)) {
            continue;
        }
        const char *path = arena_print(in->memory, "%s/" FOLDER_DESCRIPTION, kept.place);
        if (!read_text(path, parse_description, &kept, in->memory, trouble)) {
            return false;
        }
        add_record(all, kept);
    }
    return false;
}

bool load_recorded_folder(recording *into, const char *path, problem *trouble)
{
    into->read = read_answer;
    return read_text(arena_print(&into->memory, "%s/" FOLDER_INDEX, path), parse_index, into,
                     &into->memory, trouble);
}
