// The header of a .safetensors file: a little-endian 64-bit length, then that much JSON, which
// gives each tensor's dtype, shape and data_offsets. The tensors fill the rest of the file, with no
// gaps.
#include <inttypes.h>
#include <stdlib.h>

#include "core/elements.h"
#include "core/names.h"
#include "formats.h"
#include "formats/tensor_file.h"

#define LENGTH_BYTES 8
#define MAX_HEADER_BYTES ((uint64_t)ARCHIVE_MAX_HEADER_MIB << 20)
#define MAX_JSON_VALUES (16 * ARCHIVE_MAX_TENSORS)

static uint64_t header_length(const unsigned char *start)
{
    uint64_t length = 0;
    for (size_t i = LENGTH_BYTES; i-- > 0;) {
        length = length << 8 | start[i];
    }
    return length;
}

bool safetensors_check_start(const unsigned char start[ARCHIVE_START_BYTES], problem *trouble)
{
    if (start[LENGTH_BYTES] != '{') {
        return PROBLEM(trouble, "is %s, not a .safetensors file",
                       memcmp(start, "PK\3\4", 4) == 0 ? "a zip archive, such as .npz or .pt"
                                                       : "without a JSON header at byte 8");
    }
    return header_length(start) <= MAX_HEADER_BYTES ||
           PROBLEM(trouble, "the header claims %" PRIu64 " bytes, above the limit of %d MiB",
                   header_length(start), ARCHIVE_MAX_HEADER_MIB);
}

// Parsed, a value takes up to a hundred times its text, so values are counted first.
static bool check_value_count(const char *text, size_t length, problem *trouble)
{
    size_t values = 0;
    bool quoted = false;
    for (size_t i = 0; i < length; i++) {
        quoted = quoted != (text[i] == '"');
        values += !quoted && (text[i] == ',' || text[i] == '[' || text[i] == '{');
        i += quoted && text[i] == '\\';
    }
    return values <= MAX_JSON_VALUES ||
           PROBLEM(trouble, "the header has more JSON values than the limit of %d",
                   MAX_JSON_VALUES);
}

// Jansson takes no \u0000 in a key. So in memory it is the control \u0010 and then '0', and that
// control itself is doubled. JSON has only these spellings of the two.
static const char *const nul_escapes[][2] = {{"\\u0000", "\\u00100"},
                                             {"\\u0010", "\\u0010\\u0010"}};

// Replaces the spellings of column `from` by the others. The result is terminated.
static char *swap_nul_escapes(const char *text, size_t *length, size_t from, arena *memory)
{
    char *out = arena_take(memory, *length + 1, 2);
    size_t size = 0;
    for (size_t at = 0; at < *length;) {
        const char *piece = text + at;
        size_t taken = *piece == '\\' && at + 1 < *length ? 2 : 1;
        size_t given = taken;
        for (size_t i = 0; taken == 2 && i < QX_COUNT_OF(nul_escapes); i++) {
            if (strncmp(piece, nul_escapes[i][from], strlen(nul_escapes[i][from])) == 0) {
                taken = strlen(nul_escapes[i][from]);
                piece = nul_escapes[i][!from];
                given = strlen(piece);
            }
        }
        memcpy(out + size, piece, given);
        size += given;
        at += taken;
    }
    *length = size;
    return out;
}

static bool parse_header(archive *opened, arena *scratch, problem *trouble)
{
    unsigned char start[LENGTH_BYTES] = {0};
    if (fseeko(opened->stream, 0, SEEK_SET) != 0 ||
        fread(start, LENGTH_BYTES, 1, opened->stream) != 1 ||
        header_length(start) > MAX_HEADER_BYTES) {
        return PROBLEM(trouble, "changed while it was read");
    }
    size_t length = (size_t)header_length(start);
    opened->data_start = LENGTH_BYTES + length;
    char *text = arena_take(scratch, length + 1, 1);
    if (opened->data_start > opened->file_bytes ||
        fread(text, 1, length, opened->stream) != length) {
        return PROBLEM(trouble, "is cut short in its header, which claims %zu bytes", length);
    }
    if (!check_value_count(text, length, trouble)) {
        return false;
    }
    text = swap_nul_escapes(text, &length, 0, scratch);
    json_error_t error;
    opened->header = json_loadb(text, length, JSON_REJECT_DUPLICATES, &error);
    return opened->header != NULL || PROBLEM(trouble, "the header is bad JSON near byte %d: %s",
                                             LENGTH_BYTES + error.position, error.text);
}

static bool check_metadata(json_t *metadata, problem *trouble)
{
    bool good = metadata == NULL || json_is_null(metadata) || json_is_object(metadata);
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(metadata, key, value)
    {
        good = good && json_is_string(value);
    }
    return good ||
           PROBLEM(trouble, "the header's " SAFETENSORS_METADATA " must map names to strings");
}

static bool is_size(const json_t *value)
{
    return json_is_integer(value) && json_integer_value(value) >= 0;
}

static bool take_shape(const json_t *dims, qx_shape *shape, problem *trouble)
{
    if (!json_is_array(dims)) {
        return PROBLEM(trouble, "its shape must be a list");
    }
    if (json_array_size(dims) > QX_MAX_RANK) {
        return PROBLEM(trouble, "the rank is above the limit of %d", QX_MAX_RANK);
    }
    shape->rank = json_array_size(dims);
    for (size_t i = 0; i < shape->rank; i++) {
        const json_t *size = json_array_get(dims, i);
        if (!is_size(size) || (uint64_t)json_integer_value(size) > PTRDIFF_MAX) {
            return PROBLEM(trouble, "dimension %zu of its shape is not a size", i);
        }
        shape->dims[i] = (size_t)json_integer_value(size);
    }
    return true;
}

// The size of a type that is unknown here is taken on trust: such a tensor can only be copied.
static bool check_size(const safetensors_entry *entry, const safetensors_dtype *dtype,
                       problem *trouble)
{
    size_t count = 0;
    uint64_t bits = 0;
    if (qx_element_count(&entry->shape, &count) != QX_OK ||
        __builtin_mul_overflow(count, dtype != NULL ? dtype->bits : 0, &bits)) {
        return PROBLEM(trouble, "the size of shape %s overflows", spell_shape(&entry->shape).text);
    }
    return dtype == NULL || bits / 8 == entry->bytes ||
           PROBLEM(trouble,
                   "shape %s of %s takes %" PRIu64 " bytes, but its data_offsets span %" PRIu64,
                   spell_shape(&entry->shape).text, dtype->name, bits / 8, entry->bytes);
}

static bool take_entry(const json_t *fields, placed_entry *placed, problem *trouble)
{
    safetensors_entry *entry = &placed->entry;
    entry->dtype = json_string_value(json_object_get(fields, "dtype"));
    if (entry->dtype == NULL) {
        return PROBLEM(trouble, "needs a dtype, such as \"F32\"");
    }
    const json_t *offsets = json_object_get(fields, "data_offsets");
    const json_t *begin = json_array_get(offsets, 0);
    const json_t *end = json_array_get(offsets, 1);
    if (json_array_size(offsets) != 2 || !is_size(begin) || !is_size(end) ||
        json_integer_value(begin) > json_integer_value(end)) {
        return PROBLEM(trouble, "its data_offsets must be [begin, end], with 0 <= begin <= end");
    }
    placed->offset = (uint64_t)json_integer_value(begin);
    entry->bytes = (uint64_t)json_integer_value(end) - placed->offset;
    const safetensors_dtype *dtype = safetensors_dtype_named(entry->dtype);
    entry->type = dtype != NULL && !dtype->is_unsigned_twin ? dtype->stored : QX_ABSENT;
    return take_shape(json_object_get(fields, "shape"), &entry->shape, trouble) &&
           check_size(entry, dtype, trouble);
}

static bool take_entries(archive *opened, problem *trouble)
{
    const size_t count = json_object_size(opened->header) -
                         (json_object_get(opened->header, SAFETENSORS_METADATA) != NULL);
    if (count > ARCHIVE_MAX_TENSORS) {
        return PROBLEM(trouble, "has more tensors than the limit of %d", ARCHIVE_MAX_TENSORS);
    }
    opened->entries = arena_take(&opened->memory, count, sizeof *opened->entries);
    const char *name = NULL;
    json_t *fields = NULL;
    json_object_foreach(opened->header, name, fields)
    {
        if (strcmp(name, SAFETENSORS_METADATA) == 0) {
            continue;
        }
        placed_entry *placed = &opened->entries[opened->count++];
        placed->entry.name = name;
        placed->file = opened;
        if (!take_entry(fields, placed, trouble)) {
            problem_locate(trouble, "tensor '%.200s'", name);
            return false;
        }
    }
    return true;
}

// Empty tensors come before the one that starts where they do.
static int by_place(const void *left, const void *right)
{
    const placed_entry *a = left;
    const placed_entry *b = right;
    if (a->offset != b->offset) {
        return a->offset < b->offset ? -1 : 1;
    }
    if (a->entry.bytes != b->entry.bytes) {
        return a->entry.bytes < b->entry.bytes ? -1 : 1;
    }
    return strcmp(a->entry.name, b->entry.name);
}

static bool check_places(const archive *opened, problem *trouble)
{
    uint64_t end = 0;
    for (size_t i = 0; i < opened->count; i++) {
        const placed_entry *placed = &opened->entries[i];
        if (placed->offset != end) {
            return PROBLEM(trouble, "tensor '%.200s' starts at %" PRIu64 ", not %" PRIu64 ": %s",
                           placed->entry.name, placed->offset, end,
                           placed->offset < end ? "it overlaps another" : "that leaves a gap");
        }
        end += placed->entry.bytes;
    }
    const uint64_t present = opened->file_bytes - opened->data_start;
    return end == present ||
           PROBLEM(trouble, "%s: its tensors take %" PRIu64 " bytes, but there are %" PRIu64,
                   end > present ? "is cut short" : "is too long", end, present);
}

bool safetensors_list(archive *opened, problem *trouble)
{
    arena scratch = {0};
    const bool parsed = parse_header(opened, &scratch, trouble);
    arena_clear(&scratch);
    if (!parsed ||
        !check_metadata(json_object_get(opened->header, SAFETENSORS_METADATA), trouble) ||
        !take_entries(opened, trouble)) {
        return false;
    }
    qsort(opened->entries, opened->count, sizeof *opened->entries, by_place);
    opened->names = arena_take(&opened->memory, opened->count, sizeof *opened->names);
    for (size_t i = 0; i < opened->count; i++) {
        opened->names[i] = opened->entries[i].entry.name;
    }
    return check_places(opened, trouble);
}

const safetensors_entry *safetensors_entry_at(const archive *opened, size_t index)
{
    return &opened->entries[index].entry;
}

// The header's text, or NULL if there is no memory.
static char *spell_header(json_t *metadata, const safetensors_entry *entries, size_t count,
                          arena *memory)
{
    json_t *header = json_pack("{s:O*}", SAFETENSORS_METADATA, metadata);
    bool failed = false;
    json_int_t offset = 0;
    for (const safetensors_entry *entry = entries; entry < entries + count; entry++) {
        json_t *dims = json_array();
        for (size_t i = 0; i < entry->shape.rank; i++) {
            failed |=
                json_array_append_new(dims, json_integer((json_int_t)entry->shape.dims[i])) != 0;
        }
        json_t *fields = json_pack("{s:s, s:o, s:[I, I]}", "dtype", entry->dtype, "shape", dims,
                                   "data_offsets", offset, offset + (json_int_t)entry->bytes);
        failed |= json_object_set_new(header, entry->name, fields) != 0;
        offset += (json_int_t)entry->bytes;
    }
    char *dumped = failed ? NULL : json_dumps(header, JSON_COMPACT);
    json_decref(header);
    size_t length = dumped != NULL ? strlen(dumped) : 0;
    char *text = dumped != NULL ? swap_nul_escapes(dumped, &length, 1, memory) : NULL;
    free(dumped);
    return text;
}

bool safetensors_write_header(FILE *stream, const archive *opened, const safetensors_entry *entries,
                              size_t count, problem *trouble)
{
    if (count > ARCHIVE_MAX_TENSORS) {
        return PROBLEM(trouble, "would have more tensors than the limit of %d",
                       ARCHIVE_MAX_TENSORS);
    }
    arena memory = {0};
    char *text = spell_header(json_object_get(opened->header, SAFETENSORS_METADATA), entries, count,
                              &memory);
    if (text == NULL) {
        return PROBLEM(trouble, "there is no memory for its header");
    }
    // Spaces bring the data to a multiple of 8 bytes.
    const uint64_t length = (strlen(text) + 7) / 8 * 8;
    const bool fits = length <= MAX_HEADER_BYTES
                          ? check_value_count(text, strlen(text), trouble)
                          : PROBLEM(trouble, "its header would be above the limit of %d MiB",
                                    ARCHIVE_MAX_HEADER_MIB);
    if (fits) {
        for (size_t i = 0; i < LENGTH_BYTES; i++) {
            fputc((unsigned char)(length >> 8 * i), stream);
        }
        fprintf(stream, "%-*s", (int)length, text);
    }
    arena_clear(&memory);
    return fits;
}
