// Exports the pipe protocol's questions, each with the hash of its call.
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/output_file.h"
#include "export/export.h"
#include "runner/exchange.h"
#include "vectors/jsonl.h"

typedef struct questions {
    exporter base;
    FILE *stream;
} questions;

static bool add(exporter *self, const vector_case *vector, problem *trouble)
{
    if (!jsonl_case_fits(vector, trouble)) {
        return false;
    }
    char *line = NULL;
    size_t length = 0;
    FILE *text = open_memstream(&line, &length);
    if (text != NULL) {
        jsonl_write_question(text, vector);
    }
    const bool written = text != NULL && fclose(text) == 0 && length != 0;
    if (written) {
        fprintf(((questions *)self)->stream, "{\"hash\":\"%016" PRIx64 "\",%s",
                fingerprint_of(&vector->call), line + strlen("{"));
    }
    free(line);
    return written || PROBLEM(trouble, "there is no memory for case %s", vector->id);
}

static bool finish(exporter *self, problem *trouble)
{
    (void)self;
    return output_commit(trouble);
}

exporter *export_as_questions(const export_request *request, problem *trouble)
{
    questions *out = arena_take(request->memory, 1, sizeof *out);
    *out = (questions){{add, finish}, output_open(request->path, trouble)};
    return out->stream != NULL ? &out->base : NULL;
}
