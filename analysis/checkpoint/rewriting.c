// Writing a .safetensors file from another, with one tensor in memory at a time.
#include "rewriting.h"

#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

#include "base/output_file.h"
#include "core/names.h"
#include "formats/shards.h"

bool rewriting_open(rewriting *job, converter *work, tensor_source *input, const char *output,
                    problem *trouble)
{
    if (!input->name.sharded && !check_whole_checkpoint(input->name.path, trouble)) {
        return false;
    }
    struct stat status;
    if (is_index_name(output) || (stat(output, &status) == 0 && S_ISDIR(status.st_mode))) {
        return PROBLEM(
            trouble,
            "%s: a checkpoint is written as one .safetensors file (give --output such a name)",
            output);
    }
    *job = (rewriting){.work = work,
                       .path = input->name.path,
                       .output = output,
                       .input = archive_open_source(input, trouble)};
    if (job->input == NULL) {
        problem_locate(trouble, "%s", job->path);
        return false;
    }
    job->count = archive_count(job->input);
    job->kept = arena_take(work->memory, job->count, sizeof *job->kept);
    job->pieces = arena_take(work->memory, job->count * MAX_PARTS, sizeof *job->pieces);
    return true;
}

// A name with brackets in it matches itself, too.
bool rewriting_keep(const rewriting *job, const char *pattern, problem *trouble)
{
    bool matched = false;
    for (size_t i = 0; i < job->count; i++) {
        const char *name = archive_name(job->input, i);
        const bool matches = strcmp(pattern, name) == 0 || fnmatch(pattern, name, 0) == 0;
        job->kept[i] |= matches;
        matched |= matches;
    }
    size_t index = 0;
    problem cause;
    return matched || archive_find(job->input, pattern, &index, &cause) ||
           PROBLEM(trouble, "--keep matches nothing: %s %s", job->path, cause.text);
}

void rewriting_close(rewriting *job)
{
    archive_close(job->input);
}

const char *place_of(const rewriting *job, size_t index)
{
    return arena_print(job->work->memory, "%s: tensor '%.200s'", job->path,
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

bool read_tensor(const rewriting *job, size_t index, qx_tensor *tensor, problem *trouble)
{
    if (!archive_read(job->input, index, tensor_max_bytes(), job->work->memory, tensor, trouble)) {
        problem_locate(trouble, "%s", job->path);
        return false;
    }
    return true;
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

static bool write_header(const rewriting *job, FILE *stream, problem *trouble)
{
    safetensors_entry *entries = arena_take(job->work->memory, job->piece_count, sizeof *entries);
    for (size_t i = 0; i < job->piece_count; i++) {
        entries[i] = job->pieces[i].entry;
    }
    if (!safetensors_write_header(stream, job->input, entries, job->piece_count, trouble)) {
        problem_locate(trouble, "%s", job->output);
        return false;
    }
    return true;
}

// Clears the converter's memory before each tensor that it makes.
static bool write_data(const rewriting *job, FILE *stream, part_maker *make, void *own,
                       problem *trouble)
{
    qx_tensor parts[MAX_PARTS] = {0};
    size_t held = 0;
    for (size_t i = 0; i < job->piece_count && !ferror(stream); i++) {
        const piece *next = &job->pieces[i];
        if (next->part == COPIED) {
            if (!safetensors_copy_data(stream, job->input, next->source, trouble)) {
                problem_locate(trouble, "%s", place_of(job, next->source));
                return false;
            }
            continue;
        }
        if (parts[next->part].data == NULL || next->source != held) {
            arena_clear(job->work->memory);
            held = next->source;
            job->work->place = place_of(job, held);
            if (!make(job, held, parts, own, trouble)) {
                return false;
            }
        }
        swap_if_big_endian(&parts[next->part]); // in place, as each part is written once
        fwrite(parts[next->part].data, 1, (size_t)next->entry.bytes, stream);
    }
    // After a failed write the commit can only fail, and says why.
    return !ferror(stream) || output_commit(trouble);
}

bool write_pieces(rewriting *job, part_maker *make, void *own, problem *trouble)
{
    FILE *stream = output_open(job->output, trouble);
    order_for_alignment(job);
    if (stream == NULL || !write_header(job, stream, trouble)) {
        return false;
    }
    arena *lasting = job->work->memory;
    arena passing = {0};
    job->work->memory = &passing;
    const bool good = write_data(job, stream, make, own, trouble);
    arena_clear(&passing);
    job->work->memory = lasting;
    job->work->place = job->path;
    return good;
}
