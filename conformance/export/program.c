// Exports cases as one C file that checks a port.
#include <errno.h>
#include <inttypes.h>

#include "amalgam.h"
#include "base/output_file.h"
#include "core/elements.h"
#include "export/export.h"
#include "runner/exchange.h"

// What the default RAM leaves for a port's memory_needed beside the largest case: on a board, and
// under an operating system.
#define PORT_BYTES 3072
#define HOSTED_PORT_BYTES (4 << 20)

// Even escaped, an id stays within the 4095 characters that every compiler takes in a string.
#define MAX_ID_BYTES 1000

typedef struct program {
    exporter base;
    FILE *stream;
    FILE *cases; // they wait here, since the file opens with what they need
    bool strict;
    qx_op_set required_ops;
    bool either_release;
    size_t count;
    size_t data_bytes;
    size_t ram_bytes;
} program;

typedef struct counted_room {
    arena *memory;
    size_t bytes;
} counted_room;

// Counts at least what qx_take_from_block would use.
static qx_slot take_and_count(void *self, size_t bytes, bool for_buffer)
{
    (void)for_buffer;
    counted_room *room = self;
    room->bytes += (bytes + QX_MEMORY_ALIGNMENT - 1) / QX_MEMORY_ALIGNMENT * QX_MEMORY_ALIGNMENT;
    return (qx_slot){arena_take(room->memory, bytes, 1), bytes};
}

static qx_status decline(void *self, const qx_call *call)
{
    (void)self;
    (void)call;
    return QX_UNSUPPORTED;
}

// Measured by a trial here; a target with narrower pointers needs a little less.
static size_t ram_for(qx_wire_bytes request, arena *memory)
{
    counted_room room = {.memory = memory};
    qx_trial trial = {
        .port = &(qx_port){.run = decline},
        .allocator = {take_and_count, &room},
        .span = QX_MEMORY_ALIGNMENT,
        .placements = 1,
    };
    qx_try_request(&(qx_wire_in){.get = qx_get_from_bytes, .self = &request}, &trial);
    return room.bytes;
}

static void put_initializers(void *self, const uint8_t *bytes, size_t count)
{
    program *out = self;
    for (size_t i = 0; i < count; i++) {
        fprintf(out->cases, "%s%d,", i % 24 == 0 ? "\n    " : "", bytes[i]);
    }
    out->data_bytes += count;
}

// The inside of a string literal that prints as text. "\?" keeps trigraphs from forming.
static void write_id(FILE *stream, const char *id)
{
    for (size_t i = 0; id[i] != '\0' && i < MAX_ID_BYTES; i++) {
        const unsigned char byte = (unsigned char)id[i];
        if (byte < ' ' || byte > '~') {
            fprintf(stream, "\\\\x%02x", byte);
        } else {
            fprintf(stream, "%s%c", strchr("\"\\?", byte) != NULL ? "\\" : "", byte);
        }
    }
    fputs(strlen(id) > MAX_ID_BYTES ? "..." : "", stream);
}

// Empty if no element has the flag.
static qx_slot any_nan_bits(const vector_case *vector, arena *memory)
{
    const qx_call *call = &vector->call;
    size_t count = 0;
    for (size_t i = 0; i < call->output_count; i++) {
        count += qx_elements_of(&call->outputs[i]);
    }
    qx_slot bits = {arena_take(memory, count / 8 + 1, 1), 0};
    for (size_t i = 0, bit = 0; i < call->output_count; i++) {
        const size_t elements = qx_elements_of(&call->outputs[i]);
        for (size_t element = 0; element < elements; element++, bit++) {
            if (case_any_nan(vector, i) != NULL && case_any_nan(vector, i)[element]) {
                bits.start[bit / 8] |= (uint8_t)(1 << bit % 8);
                bits.size = count / 8 + 1;
            }
        }
    }
    return bits;
}

static void write_case(program *out, const vector_case *vector, qx_wire_bytes request,
                       qx_slot any_nan)
{
    FILE *stream = out->cases;
    const size_t number = out->count++;
    fprintf(stream, "\nstatic const uint8_t bytes_%zu[] = {", number);
    put_initializers(out, request.next, request.left);
    put_initializers(out, any_nan.start, any_nan.size);
    for (size_t i = 0; vector->error == QX_OK && i < vector->call.output_count; i++) {
        const qx_tensor *output = &vector->call.outputs[i];
        qx_put_elements(&(qx_wire_out){put_initializers, out}, output->type, output->data,
                        qx_elements_of(output));
    }
    fprintf(stream, "\n};\nstatic const qx_exported_case case_%zu = {\n    .id = \"", number);
    write_id(stream, vector->id);
    fprintf(stream, "\",\n    .request = {bytes_%zu, %zu},\n", number, request.left);
    if (any_nan.size != 0) {
        fprintf(stream, "    .any_nan = bytes_%zu + %zu,\n", number, request.left);
    }
    fprintf(stream,
            "    .expected = bytes_%zu + %zu,\n    .variation = %" PRIu32 "U,\n"
            "    .error = (qx_status)%d,\n    .project_rule = %d,\n};\n",
            number, request.left + any_nan.size, variation_of(vector), (int)vector->error,
            case_rests_on_project_rule(vector));
}

static bool add(exporter *self, const vector_case *vector, problem *trouble)
{
    program *out = (program *)self;
    arena memory = {0};
    const qx_wire_bytes request = request_of(&vector->call, &memory);
    const size_t ram_bytes = ram_for(request, &memory);
    out->ram_bytes = ram_bytes > out->ram_bytes ? ram_bytes : out->ram_bytes;
    write_case(out, vector, request,
               vector->error == QX_OK ? any_nan_bits(vector, &memory) : (qx_slot){0});
    arena_clear(&memory);
    return fflush(out->cases) == 0 ||
           PROBLEM(trouble, "can't write a temporary file: %s", strerror(errno));
}

// A bit for each operation, in as few 64-bit words as hold them, with commas between.
static const char *spell_op_set(const qx_op_set *ops, arena *memory)
{
    uint64_t words[(QX_OP_COUNT + 63) / 64] = {0};
    size_t last = 0;
    for (qx_op op = 0; op < QX_OP_COUNT; op++) {
        if (qx_op_set_has(ops, op)) {
            last = op / 64;
            words[last] |= UINT64_C(1) << op % 64;
        }
    }
    const char *text = "";
    for (size_t i = 0; i <= last; i++) {
        text = arena_print(memory, "%s%s0x%" PRIx64, text, i != 0 ? ", " : "", words[i]);
    }
    return text;
}

static void write_opening(const program *out)
{
    arena memory = {0};
    fprintf(out->stream,
            "// Written by qx export: %zu cases in %zu bytes of const data, and a main that puts\n"
            "// them to a port. Compile as C11 with the port and the folder that holds qexact/.\n"
            "//\n"
            "// Define QX_EXPORT_PRINT(text) to send a string elsewhere than standard output.\n\n"
            "// Static RAM: %zu bytes for the largest case, and %d for the port's memory_needed.\n"
            "// A case that doesn't fit is skipped.\n"
            "#ifndef QX_EXPORT_MEMORY_BYTES\n"
            "#if defined(__unix__) || defined(__APPLE__) || defined(_WIN32)\n"
            "#define QX_EXPORT_MEMORY_BYTES %zu\n#else\n"
            "#define QX_EXPORT_MEMORY_BYTES %zu\n#endif\n#endif\n\n"
            "// Whether to run the cases that rest on qexact's own rules.\n"
            "#ifndef QX_EXPORT_STRICT\n#define QX_EXPORT_STRICT %d\n#endif\n\n"
            "// Bit 1 << op for each operation that must be compared: those of --op.\n"
            "#ifndef QX_EXPORT_REQUIRED_OPS\n#define QX_EXPORT_REQUIRED_OPS %s\n#endif\n\n"
            "// Whether a case that the port declines in tflm-f64 is asked again in tflm.\n"
            "#ifndef QX_EXPORT_EITHER_RELEASE\n#define QX_EXPORT_EITHER_RELEASE %d\n#endif\n\n",
            out->count, out->data_bytes, out->ram_bytes, PORT_BYTES,
            out->ram_bytes + HOSTED_PORT_BYTES, out->ram_bytes + PORT_BYTES, out->strict,
            spell_op_set(&out->required_ops, &memory), out->either_release);
    arena_clear(&memory);
}

static bool finish(exporter *self, problem *trouble)
{
    program *out = (program *)self;
    write_opening(out);
    write_amalgam(out->stream);
    bool read = fseek(out->cases, 0, SEEK_SET) == 0;
    while (read && !feof(out->cases)) {
        char block[BUFSIZ];
        fwrite(block, 1, fread(block, 1, sizeof block, out->cases), out->stream);
        read = !ferror(out->cases);
    }
    fclose(out->cases);
    fputs("\nconst qx_exported_case *const qx_exported_cases[] = {\n", out->stream);
    for (size_t i = 0; i < out->count; i++) {
        fprintf(out->stream, "    &case_%zu,\n", i);
    }
    fputs("    NULL,\n};\n", out->stream);
    return read ? output_commit(trouble) : PROBLEM(trouble, "can't read back a temporary file");
}

exporter *export_as_program(const export_request *request, problem *trouble)
{
    program *out = arena_take(request->memory, 1, sizeof *out);
    *out = (program){
        .base = {add, finish},
        .stream = output_open(request->path, trouble),
        .strict = request->strict,
        .required_ops = request->required_ops,
        .either_release = request->either_release,
    };
    if (out->stream == NULL) {
        return NULL;
    }
    out->cases = tmpfile();
    if (out->cases == NULL) {
        problem_write(trouble, "can't make a temporary file: %s", strerror(errno));
        return NULL;
    }
    return &out->base;
}
