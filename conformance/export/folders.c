// Exports a folder for each case, with one file for each list of numbers.
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "base/output_folder.h"
#include "core/elements.h"
#include "core/layers.h"
#include "export/export.h"
#include "runner/case_folder.h"
#include "runner/exchange.h"
#include "vectors/jsonl.h"

// Of the id in a folder's name; with the number in front, a name fits 64 characters.
#define MAX_NAME_BYTES 48

typedef struct folders {
    exporter base;
    const char *path; // as the user gave it
    const char *root; // where it is being written
    bool raw;
    FILE *index;
    FILE *cases;
    size_t count;
    int error; // errno of the first failure, or 0
} folders;

// The folder of one case, being written.
typedef struct case_files {
    folders *out;
    const char *folder;
    FILE *description;
    arena *memory;
} case_files;

static void note_failure(folders *out, bool failed)
{
    if (failed && out->error == 0) {
        out->error = errno != 0 ? errno : EIO;
    }
}

static FILE *create_file(folders *out, const char *folder, const char *name, arena *memory)
{
    FILE *stream = fopen(arena_print(memory, "%s/%s", folder, name), "wbx");
    note_failure(out, stream == NULL);
    return stream;
}

static void close_file(folders *out, FILE *stream)
{
    if (stream != NULL) {
        note_failure(out, ferror(stream) != 0);
        note_failure(out, fclose(stream) != 0);
    }
}

static bool all_written(const folders *out, problem *trouble)
{
    return out->error == 0 ||
           PROBLEM(trouble, "%s: can't write: %s", out->path, strerror(out->error));
}

static void put_raw(void *self, const uint8_t *bytes, size_t count)
{
    fwrite(bytes, 1, count, self);
}

static void write_hex(FILE *stream, qx_type type, const void *data, size_t count)
{
    const size_t bits = qx_type_bits(type);
    for (size_t i = 0; i < count; i++) {
        const uint64_t element = (uint64_t)qx_load_element(type, data, i);
        fprintf(stream, "%0*" PRIx64 "\n", (int)(bits / 4), element & UINT64_MAX >> (64 - bits));
    }
}

// One file, named `name` and `suffix`, and its line in the description.
static void write_list(const case_files *files, const char *name, const char *suffix, qx_type type,
                       const void *data, size_t count)
{
    const bool raw = files->out->raw;
    const char *file = arena_print(files->memory, "%s%s.%s", name, suffix, raw ? "bin" : "hex");
    fprintf(files->description, "file %s %s %zu\n", file, qx_type_name(type), count);
    FILE *stream = create_file(files->out, files->folder, file, files->memory);
    if (stream != NULL && raw) {
        qx_put_elements(&(qx_wire_out){put_raw, stream}, type, data, count);
    } else if (stream != NULL) {
        write_hex(stream, type, data, count);
    }
    close_file(files->out, stream);
}

// All but the data. Returns the tensor's name.
static const char *write_tensor(const case_files *files, const char *role, size_t index,
                                const qx_tensor *tensor)
{
    const char *name = arena_print(files->memory, "%s%zu", role, index);
    const qx_quantization *quantization = &tensor->quantization;
    fprintf(files->description, "tensor %s %s %" PRId32 " %zu", name, qx_type_name(tensor->type),
            quantization->per_channel ? quantization->axis : -1, tensor->shape.rank);
    for (size_t d = 0; d < tensor->shape.rank; d++) {
        fprintf(files->description, " %zu", tensor->shape.dims[d]);
    }
    fputc('\n', files->description);
    const size_t count = quantization->count;
    if (quantization->scales != NULL) {
        write_list(files, name, "_scale", QX_F32, quantization->scales, count);
    }
    if (count != 0) {
        const int32_t *given = quantization->zero_points;
        write_list(files, name, "_zero_point", QX_I32,
                   given != NULL ? given : arena_take(files->memory, count, sizeof *given), count);
    }
    return name;
}

static void write_inputs(const case_files *files, const qx_call *call)
{
    for (size_t i = 0; i < call->input_count; i++) {
        const qx_tensor *input = &call->inputs[i];
        if (input->type == QX_ABSENT) {
            continue;
        }
        const char *name = write_tensor(files, "input", i, input);
        if (qx_op_reads_data(call->op, i)) {
            write_list(files, name, "", input->type, input->data, qx_elements_of(input));
        }
    }
}

static void write_outputs(const case_files *files, const vector_case *vector)
{
    for (size_t i = 0; i < vector->call.output_count; i++) {
        const qx_tensor *output = &vector->call.outputs[i];
        write_tensor(files, "output", i, output);
        if (vector->error != QX_OK) {
            continue;
        }
        const char *name = arena_print(files->memory, "expected%zu", i);
        write_list(files, name, "", output->type, output->data, qx_elements_of(output));
        if (case_any_nan(vector, i) != NULL) {
            write_list(files, name, "_any_nan", QX_U8, case_any_nan(vector, i),
                       qx_elements_of(output));
        }
    }
}

// Defaults too, so that a testbench needn't know them.
static void write_attributes(const case_files *files, const qx_call *call)
{
    for (qx_attr attr = 0; attr < QX_ATTR_COUNT; attr++) {
        const qx_attribute *about = &qx_attributes[attr];
        if (qx_reads_attr(call->op, call->attrs, attr) &&
            (about->presence_offset == 0 || !qx_attr_is_default(call->attrs, attr))) {
            int32_t words[QX_ATTR_MAX_WORDS];
            const size_t count = qx_attr_get(call->attrs, attr, words);
            write_list(files, "attr_", about->name, QX_I32, words, count);
        }
    }
}

static void write_params(const case_files *files, const qx_call *call)
{
    for (qx_param param = 0; param < QX_PARAM_COUNT; param++) {
        size_t count = 0;
        const int32_t *values = qx_param_values(call, param, &count);
        if (values != NULL) {
            write_list(files, "param_", qx_param_name(param), QX_I32, values, count);
        }
    }
}

// The number keeps names apart, whatever the ids are and however a file system folds case.
static const char *folder_name(size_t number, const char *id, arena *memory)
{
    char *name = arena_print(memory, "%05zu-%.*s", number, MAX_NAME_BYTES, id);
    for (char *at = name; *at != '\0'; at++) {
        if (!isalnum((unsigned char)*at) && *at != '_') {
            *at = '-';
        }
    }
    return name;
}

static void write_case(folders *out, const vector_case *vector, arena *memory)
{
    const qx_call *call = &vector->call;
    const char *name = folder_name(out->count++, vector->id, memory);
    case_files files = {out, arena_print(memory, "%s/%s", out->root, name), NULL, memory};
    note_failure(out, mkdir(files.folder, 0777) != 0);
    files.description = create_file(out, files.folder, FOLDER_DESCRIPTION, memory);
    if (files.description == NULL) {
        return;
    }
    fprintf(files.description,
            "id %s\nhash %016" PRIx64 "\nop %s\nprofile %s\nstatus %s\nproject_rule %d\n",
            id_as_word(vector->id, memory), fingerprint_of(call), qx_op_name(call->op),
            qx_profile_name(call->profile), qx_status_name(vector->error),
            case_rests_on_project_rule(vector));
    write_inputs(&files, call);
    write_outputs(&files, vector);
    write_attributes(&files, call);
    write_params(&files, call);
    close_file(out, files.description);
    fprintf(out->index, "%s %s %s %s %zu %s %zu\n", name, qx_op_name(call->op),
            qx_profile_name(call->profile), qx_type_name(call->inputs[0].type),
            qx_elements_of(&call->inputs[0]), qx_type_name(call->outputs[0].type),
            qx_elements_of(&call->outputs[0]));
    jsonl_write_case(out->cases, vector);
    note_failure(out, ferror(out->index) || ferror(out->cases));
}

static bool add(exporter *self, const vector_case *vector, problem *trouble)
{
    if (!jsonl_case_fits(vector, trouble)) {
        return false;
    }
    arena memory = {0};
    write_case((folders *)self, vector, &memory);
    arena_clear(&memory);
    output_folder_heed_signals();
    return all_written((folders *)self, trouble);
}

static bool finish(exporter *self, problem *trouble)
{
    folders *out = (folders *)self;
    close_file(out, out->index);
    close_file(out, out->cases);
    return all_written(out, trouble) && output_folder_commit(trouble);
}

static exporter *open_folders(const export_request *request, bool raw, problem *trouble)
{
    folders *out = arena_take(request->memory, 1, sizeof *out);
    *out = (folders){
        .base = {add, finish},
        .path = request->path,
        .root = output_folder_open(request->path, trouble),
        .raw = raw,
    };
    if (out->root == NULL) {
        return NULL;
    }
    out->index = create_file(out, out->root, FOLDER_INDEX, request->memory);
    out->cases = create_file(out, out->root, FOLDER_CASES, request->memory);
    if (!all_written(out, trouble)) {
        return NULL;
    }
    fprintf(out->index, FOLDER_MAGIC " %d %s\n", FOLDER_FORMAT, raw ? "raw" : "hex");
    return &out->base;
}

exporter *export_as_hex(const export_request *request, problem *trouble)
{
    return open_folders(request, false, trouble);
}

exporter *export_as_raw(const export_request *request, problem *trouble)
{
    return open_folders(request, true, trouble);
}
