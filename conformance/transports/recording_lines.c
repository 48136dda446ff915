// Reads a file of the pipe protocol's replies.
#include <errno.h>

#include "formats/json_objects.h"
#include "recording.h"
#include "runner/case_folder.h"
#include "vectors/json_data.h"
#include "vectors/json_keys.h"
#include "vectors/json_line.h"
#include "vectors/reply.h"

#define RECORD_FORMAT 1

static bool read_answer(const recording *all, const record *kept, const vector_case *vector,
                        arena *memory, answer *given)
{
    (void)all;
    if (vector == NULL) {
        return true;
    }
    problem trouble;
    reply got;
    const reply_kind kind = reply_read(kept->line, vector, &got, memory, &trouble);
    if (kind == REPLY_GOOD) {
        *given = (answer){.found.status = got.status, .outputs = got.outputs, .detail = got.reason};
    } else {
        *given = (answer){.transport_status = VERDICT_HARNESS_ERROR,
                          .detail = arena_print(memory, "%s: %s", kept->place, trouble.text),
                          .unfit_value = kind == REPLY_UNFIT_VALUE};
    }
    return true;
}

static bool keep_reply(recording *into, const json_t *object, const object_reader *objects,
                       problem *trouble)
{
    const json_t *id = json_field(object, "id");
    if (!json_is_string(id)) {
        return !json_resembles_reply(object) || json_check_reply_keys(object, trouble);
    }
    const json_t *format = json_field(object, "format");
    if (json_number_value(format) > RECORD_FORMAT) {
        return PROBLEM(trouble, "format %g is newer than this qx reads (%d): update qx",
                       json_number_value(format), RECORD_FORMAT);
    }
    if (format != NULL && json_number_value(format) != RECORD_FORMAT) {
        json_describe_mismatch(format, "1", trouble);
        return PROBLEM_AT(trouble, "format");
    }
    record kept = {
        .id = id_as_word(json_string_value(id), &into->memory),
        .place = arena_print(&into->memory, "%s:%zu", into->base.value, objects->line),
        .line = arena_copy(&into->memory, objects->text, objects->length + 1, 1),
    };
    const json_t *hash = json_field(object, "hash");
    if (hash != NULL && !parse_hash(json_string_value(hash), &kept, trouble)) {
        return false;
    }
    add_record(into, kept);
    return true;
}

static bool keep_replies(recording *into, object_reader *objects, problem *trouble)
{
    while (object_next_in_log(objects, trouble)) {
        if (objects->text == NULL) {
            return true;
        }
        // A reply that is cut short must not pass for log, which would hide the cause.
        json_t *object = json_parse_lenient_line(objects->text, trouble);
        const bool good = object != NULL ? keep_reply(into, object, objects, trouble)
                                         : strstr(objects->text, "\"id\"") == NULL &&
                                               strstr(objects->text, "\"outputs\"") == NULL;
        json_decref(object);
        if (!good) {
            return false;
        }
    }
    return false;
}

bool load_recorded_lines(recording *into, const char *path, problem *trouble)
{
    into->read = read_answer;
    object_reader objects = {.lines.stream = fopen(path, "rb")};
    if (objects.lines.stream == NULL) {
        return PROBLEM(trouble, "%s: can't open: %s", path, strerror(errno));
    }
    const bool good =
        keep_replies(into, &objects, trouble) || PROBLEM_AT(trouble, "%s:%zu", path, objects.line);
    fclose(objects.lines.stream);
    object_reader_free(&objects);
    return good &&
           (into->count != 0 ||
            PROBLEM(trouble, "%s: has no reply: a line that is one JSON object with an \"id\"",
                    path));
}
