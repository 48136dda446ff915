// The samples for one input of a model.
#include "conformance/samples.h"

#include <errno.h>
#include <math.h>
#include <sys/stat.h>

#include "conformance/ports.h"
#include "conformance/trial.h"
#include "core/elements.h"
#include "npy.h"
#include "vectors/floats.h"

// For what can't be streamed: a pipe, and a .npy in Fortran or the other byte order.
#define MAX_HELD_BYTES ((size_t)1 << 30)
#define NPY_MAGIC "\x93NUMPY"
#define WORDS_TO_JUDGE_BY 4096

static bool ends_with(const char *path, const char *ending)
{
    const char *dot = strrchr(path, '.');
    return dot != NULL && strcmp(dot, ending) == 0;
}

// A pipe goes to a temporary file, since its size decides what it holds.
static bool spool(sample_file *file, problem *trouble)
{
    FILE *copy = tmpfile();
    if (copy == NULL) {
        return PROBLEM(trouble, "can't make a temporary copy: %s", strerror(errno));
    }
    char block[16384];
    size_t total = 0;
    for (size_t got; total <= MAX_HELD_BYTES && (got = fread(block, 1, sizeof block, file->stream));
         total += got) {
        fwrite(block, 1, got, copy);
    }
    const bool copied = !ferror(file->stream) && fflush(copy) == 0 && !ferror(copy);
    const int cause = errno;
    samples_close(file);
    file->stream = copy;
    if (total > MAX_HELD_BYTES) {
        return PROBLEM(trouble, "gives more than the limit of %zu MiB for a pipe (use a file)",
                       MAX_HELD_BYTES >> 20);
    }
    return copied || PROBLEM(trouble, "can't read: %s", strerror(cause));
}

// Whether the file starts with f32 of everyday sizes, and not only zeros.
static bool reads_as_floats(FILE *stream)
{
    size_t seen = 0;
    float word = 0;
    const qx_tensor one = {.type = QX_F32, .data = &word};
    while (seen < WORDS_TO_JUDGE_BY && fread(&word, sizeof word, 1, stream) == 1) {
        swap_if_big_endian(&one);
        if (word != 0 && !(fabsf(word) > 0x1p-60F && fabsf(word) < 0x1p24F)) {
            return false;
        }
        seen += word != 0;
    }
    return seen != 0;
}

// One sample of f32 is as long as four of i8, so the size alone can't always tell them apart.
static bool choose_raw_type(sample_file *file, size_t size, problem *trouble)
{
    const sample_request *asked = &file->asked;
    const size_t as_floats = qx_bytes_of(QX_F32, qx_elements_of(&asked->input));
    if (asked->raw_type != QX_ABSENT) {
        file->stored.type = asked->raw_type;
    } else if (ends_with(asked->path, ".f32")) {
        file->stored.type = QX_F32;
    } else if (qx_type_in(asked->input.type, QX_SMALL_TYPES) && as_floats != 0 &&
               size % as_floats == 0 && reads_as_floats(file->stream)) {
        if (!asked->only_one) {
            const char *own = qx_type_name(asked->input.type);
            return PROBLEM(trouble,
                           "its %zu bytes may be f32 values or %s codes; say which with "
                           "--input-type f32 or --input-type %s",
                           size, own, own);
        }
        file->stored.type = QX_F32;
    }
    return true;
}

static bool restart(const sample_file *file, problem *trouble)
{
    return fseeko(file->stream, 0, SEEK_SET) == 0 ||
           PROBLEM(trouble, "can't go back to its start: %s", strerror(errno));
}

static bool open_raw(sample_file *file, size_t size, problem *trouble)
{
    if (!choose_raw_type(file, size, trouble) || !restart(file, trouble)) {
        return false;
    }
    const size_t sample = qx_tensor_bytes(&file->stored);
    file->raw = true;
    file->count = size / sample;
    if (size == 0 || size % sample != 0 || (file->asked.only_one && file->count != 1)) {
        return PROBLEM(
            trouble, "has the wrong size: %zu bytes, but the input, %s %s, takes %zu bytes%s", size,
            qx_type_name(file->stored.type), spell_shape(&file->stored.shape).text, sample,
            file->asked.only_one ? " (this command takes one sample)"
                                 : " (or a multiple of that, for a data set)");
    }
    return true;
}

// 0 if the shape is neither one sample nor a stack of them.
static size_t samples_in(const qx_shape *stored, const qx_shape *wanted)
{
    if (shape_stands_for(stored, wanted)) {
        return 1;
    }
    qx_shape each = *stored;
    each.dims[0] = 1;
    return stored->rank != 0 && shape_stands_for(&each, wanted) ? stored->dims[0] : 0;
}

static bool open_npy(sample_file *file, size_t size, arena *memory, problem *trouble)
{
    npy_header header;
    if (!npy_read_header(file->stream, &header, trouble)) {
        return false;
    }
    file->stored.type = header.type;
    file->count = samples_in(&header.shape, &file->stored.shape);
    if (file->count == 0 || (file->asked.only_one && file->count != 1)) {
        return PROBLEM(trouble, "has the wrong size: shape %s, but the input is %s%s",
                       spell_shape(&header.shape).text, spell_shape(&file->stored.shape).text,
                       file->asked.only_one ? " (this command takes one sample)"
                                            : " (a data set has its samples along the first axis)");
    }
    size_t bytes = 0;
    if (!header.swapped && !header.fortran_order &&
        qx_byte_count(header.type, &header.shape, &bytes) == QX_OK &&
        bytes == size - (size_t)ftello(file->stream)) {
        return true;
    }
    // The reader of whole arrays puts these in order, or says what is wrong with their length.
    qx_tensor whole = {0};
    const bool good =
        restart(file, trouble) && npy_read(file->stream, MAX_HELD_BYTES, memory, &whole, trouble);
    samples_close(file);
    file->loaded = whole.data;
    return good;
}

static bool check_type(const sample_file *file, problem *trouble)
{
    const qx_tensor *input = &file->asked.input;
    const bool takes_floats = input->type == QX_F32 || input->quantization.scales != NULL;
    if (file->stored.type == input->type ||
        (takes_floats && qx_type_in(file->stored.type, QX_FLOAT_TYPES))) {
        return true;
    }
    return PROBLEM(trouble, "holds %s, but the input takes %s%s", qx_type_name(file->stored.type),
                   qx_type_name(input->type),
                   input->quantization.scales != NULL ? " codes, or floats to quantize" : "");
}

static bool open_either(sample_file *file, arena *memory, problem *trouble)
{
    struct stat status;
    if (file->stream == NULL || fstat(fileno(file->stream), &status) != 0) {
        return PROBLEM(trouble, "can't open: %s", strerror(errno));
    }
    if (qx_elements_of(&file->stored) == 0) {
        return PROBLEM(trouble, "is for an input that has no elements");
    }
    if ((file->stream == stdin || !S_ISREG(status.st_mode)) && !spool(file, trouble)) {
        return false;
    }
    fseeko(file->stream, 0, SEEK_END);
    const size_t size = (size_t)ftello(file->stream);
    char start[sizeof NPY_MAGIC] = {0};
    if (!restart(file, trouble)) {
        return false;
    }
    const bool is_npy =
        (fread(start, 1, sizeof start - 1, file->stream) != 0 && strcmp(start, NPY_MAGIC) == 0) ||
        ends_with(file->asked.path, ".npy") || ends_with(file->asked.path, ".npz");
    return restart(file, trouble) &&
           (is_npy ? open_npy(file, size, memory, trouble) : open_raw(file, size, trouble)) &&
           check_type(file, trouble);
}

bool samples_open(sample_file *file, const sample_request *asked, arena *memory, problem *trouble)
{
    const bool piped = strcmp(asked->path, "-") == 0;
    *file = (sample_file){.asked = *asked,
                          .stream = piped ? stdin : fopen(asked->path, "rb"),
                          .stored = {.type = asked->input.type, .shape = asked->input.shape}};
    const bool good = open_either(file, memory, trouble);
    file->asked.path = piped ? "standard input" : asked->path;
    if (!good) {
        samples_close(file);
        problem_locate(trouble, "%s", file->asked.path);
        return false;
    }
    file->stored.data = arena_take(memory, qx_tensor_bytes(&file->stored), 1);
    if (file->stored.type != asked->input.type) {
        file->reals = arena_take(memory, qx_elements_of(&file->stored), sizeof(float));
    }
    return true;
}

static bool quantize(const sample_file *file, void *data, problem *trouble)
{
    const qx_tensor reals = {.type = QX_F32, .shape = file->stored.shape, .data = file->reals};
    qx_tensor codes = file->asked.input;
    codes.data = data;
    qx_reason reason = {"the call", "is refused"};
    const qx_call call = {.size = sizeof call,
                          .op = QX_OP_QUANTIZE,
                          .profile = file->asked.profile,
                          .attrs = &(qx_attrs)QX_ATTRS_INIT,
                          .input_count = 1,
                          .inputs = &reals,
                          .output_count = 1,
                          .outputs = &codes,
                          .reason = &reason};
    builtin_port opened;
    return builtin_port_open(&opened, call.profile == QX_PROFILE_EXACT ? "ref" : "lib", trouble) &&
           (port_compute(&opened.port, &call) == QX_OK ||
            PROBLEM(trouble, "%s: can't be quantized for the input: %s %s", file->asked.path,
                    reason.subject, reason.cause));
}

bool samples_next(sample_file *file, void *data, problem *trouble)
{
    const qx_tensor *stored = &file->stored;
    const size_t bytes = qx_tensor_bytes(stored);
    if (file->stream == NULL) {
        memcpy(stored->data, file->loaded, bytes);
        file->loaded += bytes;
    } else if (fread(stored->data, 1, bytes, file->stream) != bytes) {
        return PROBLEM(trouble, "%s: can't read: %s", file->asked.path,
                       ferror(file->stream) ? strerror(errno) : "it has become shorter");
    }
    if (file->raw) {
        swap_if_big_endian(stored);
    }
    if (file->reals == NULL) {
        memcpy(data, stored->data, bytes);
        return true;
    }
    float *reals = file->asked.input.type == QX_F32 ? data : file->reals;
    if (stored->type == QX_F32) {
        memcpy(reals, stored->data, bytes);
    }
    for (size_t i = stored->type == QX_F32 ? 0 : qx_elements_of(stored); i-- > 0;) {
        reals[i] = (float)float_value(stored->type, qx_load_element(stored->type, stored->data, i));
    }
    return reals == data || quantize(file, data, trouble);
}

void samples_close(sample_file *file)
{
    if (file->stream != NULL && file->stream != stdin) {
        fclose(file->stream);
    }
    file->stream = NULL;
}
