// Writing a .safetensors file from another, with one tensor in memory at a time.
#include "rewriting.h"

#include <fnmatch.h>
#include <sys/stat.h>

#include "base/output_file.h"
#include "formats/shards.h"

static tensor_name output_name(const arguments *given)
{
    tensor_name name;
    problem trouble;
    if (!tensor_name_parse(argument_text(given, "--output"), given->memory, &name, &trouble)) {
        fail("%s", trouble.text);
    }
    return name;
}

bool is_for_checkpoint(const conversion *work)
{
    const tensor_name *input = &work->input.name;
    const tensor_name output = output_name(work->given);
    if (input->format == TENSOR_SAFETENSORS && input->member == NULL && output.member == NULL &&
        (output.format == TENSOR_SAFETENSORS || output.format == TENSOR_FORMAT_UNKNOWN)) {
        return true;
    }
    if (argument_given(work->given, "--keep") || argument_given(work->given, "--json")) {
        fail("%s is for a whole .safetensors file that is written as another",
             argument_given(work->given, "--keep") ? "--keep" : "--json");
    }
    return false;
}

// A name with brackets in it matches itself, too.
static void keep_matches(const rewriting *job, const char *pattern)
{
    bool matched = false;
    for (size_t i = 0; i < job->count; i++) {
        const char *name = archive_name(job->input, i);
        const bool matches = strcmp(pattern, name) == 0 || fnmatch(pattern, name, 0) == 0;
        job->kept[i] |= matches;
        matched |= matches;
    }
    size_t index = 0;
    problem trouble;
    if (!matched && !archive_find(job->input, pattern, &index, &trouble)) {
        fail("--keep matches nothing: %s %s", job->work->place, trouble.text);
    }
}

rewriting start_rewriting(conversion *work, const char *const *allowed)
{
    const arguments *given = work->given;
    const char *other = option_outside(given, allowed);
    if (other != NULL) {
        fail("%s: %s is for one tensor, not a whole checkpoint (name one as FILE:TENSOR)",
             work->place, other);
    }
    problem trouble;
    if (!work->input.name.sharded && !check_whole_checkpoint(work->input.name.path, &trouble)) {
        fail("%s", trouble.text);
    }
    const char *output = output_name(given).path;
    struct stat status;
    if (is_index_name(output) || (stat(output, &status) == 0 && S_ISDIR(status.st_mode))) {
        fail("%s: a checkpoint is written as one .safetensors file (give --output such a name)",
             output);
    }
    rewriting job = {.work = work, .input = archive_open_source(&work->input, &trouble)};
    if (job.input == NULL) {
        fail("%s: %s", work->place, trouble.text);
    }
    job.count = archive_count(job.input);
    job.kept = arena_take(given->memory, job.count, sizeof *job.kept);
    job.pieces = arena_take(given->memory, job.count * MAX_PARTS, sizeof *job.pieces);
    for (size_t i = 0; argument_nth(given, "--keep", i) != NULL; i++) {
        keep_matches(&job, argument_nth(given, "--keep", i));
    }
    return job;
}

void end_rewriting(rewriting *job)
{
    archive_close(job->input);
    tensor_source_close(&job->work->input);
}

const char *place_of(const rewriting *job, size_t index)
{
    return arena_print(job->work->memory, "%s: tensor '%.200s'", job->work->input.name.path,
                       archive_name(job->input, index));
}

bool find_companion(const rewriting *job, size_t index, const char *suffix, size_t *companion)
{
    const char *name =
        arena_print(job->work->memory, "%s%s", archive_name(job->input, index), suffix);
    return archive_has(job->input, name, companion);
}

bool find_foreign_scales(const rewriting *job, size_t index, size_t *scales)
{
    // What the name of the codes ends in, and that of their scales in its place.
    static const char *const endings[][2] = {
        {"", "_scale_inv"},     {"", ".absmax"},   {"qweight", "scales"},
        {"weight", "scales"},   {"weight", "SCB"}, {"weight_packed", "weight_scale"},
        {"_blocks", "_scales"},
    };
    const char *name = archive_name(job->input, index);
    for (size_t i = 0; i < QX_COUNT_OF(endings); i++) {
        const size_t stem = strlen(name) - strlen(endings[i][0]);
        if (stem <= strlen(name) && strcmp(name + stem, endings[i][0]) == 0 &&
            archive_has(job->input,
                        arena_print(job->work->memory, "%.*s%s", (int)stem, name, endings[i][1]),
                        scales)) {
            return true;
        }
    }
    return false;
}

void plan_part(rewriting *job, size_t source, int part, safetensors_entry entry)
{
    job->pieces[job->piece_count++] = (piece){entry, source, part};
}

void plan_copy(rewriting *job, size_t source)
{
    plan_part(job, source, COPIED, *safetensors_entry_at(job->input, source));
}

qx_tensor read_tensor(const rewriting *job, size_t index)
{
    qx_tensor tensor;
    problem trouble;
    if (!archive_read(job->input, index, tensor_max_bytes(), job->work->memory, &tensor,
                      &trouble)) {
        fail("%s: %s", job->work->input.name.path, trouble.text);
    }
    return tensor;
}

// Loaders map the file and need each tensor aligned, but the format allows no padding. So those
// whose size is a multiple of 8 bytes go first, then of 4, of 2, and the rest.
static void order_for_alignment(rewriting *job)
{
    piece *ordered = arena_take(job->work->memory, job->piece_count, sizeof *ordered);
    size_t count = 0;
    for (uint64_t alignment = 8; alignment != 0; alignment /= 2) {
        for (size_t i = 0; i < job->piece_count; i++) {
            const uint64_t bytes = job->pieces[i].entry.bytes | 8;
            if (bytes % (2 * alignment) == alignment) {
                ordered[count++] = job->pieces[i];
            }
        }
    }
    job->pieces = ordered;
}

static void write_header(const rewriting *job, FILE *stream)
{
    safetensors_entry *entries = arena_take(job->work->memory, job->piece_count, sizeof *entries);
    for (size_t i = 0; i < job->piece_count; i++) {
        entries[i] = job->pieces[i].entry;
    }
    problem trouble;
    if (!safetensors_write_header(stream, job->input, entries, job->piece_count, &trouble)) {
        fail("%s: %s", argument_text(job->work->given, "--output"), trouble.text);
    }
}

bool write_pieces(rewriting *job, part_maker *make, void *own)
{
    conversion *work = job->work;
    FILE *stream = open_output(NULL, output_name(work->given).path);
    order_for_alignment(job);
    write_header(job, stream);

    // Static, so that it isn't a leak when `fail` ends the program.
    static arena passing;
    work->memory = &passing;
    qx_tensor parts[MAX_PARTS] = {0};
    size_t held = 0;
    for (size_t i = 0; i < job->piece_count && !ferror(stream); i++) {
        const piece *next = &job->pieces[i];
        if (next->part == COPIED) {
            problem trouble;
            if (!safetensors_copy_data(stream, job->input, next->source, &trouble)) {
                fail("%s: %s", place_of(job, next->source), trouble.text);
            }
            continue;
        }
        if (parts[next->part].data == NULL || next->source != held) {
            arena_clear(&passing);
            held = next->source;
            work->place = place_of(job, held);
            make(job, held, parts, own);
        }
        swap_if_big_endian(&parts[next->part]); // in place, as each part is written once
        fwrite(parts[next->part].data, 1, (size_t)next->entry.bytes, stream);
    }
    arena_clear(&passing);
    work->memory = work->given->memory;
    work->place = work->input.name.path;
    return !ferror(stream);
}
