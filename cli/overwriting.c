// Keeps every command from writing over what it reads, before it starts. An option means the same
// in each command, so its name tells whether it writes; any other file is taken for an input.
#include <fnmatch.h>
#include <glob.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <wordexp.h>

#include "arguments.h"
#include "base/output_file.h"
#include "formats/tensor_file.h"
#include "runner/ports.h"

// Those of every release so far: keep a row when a report changes.
static const char *const report_starts[] = {
    "{\"format\":[0-9],\"succeeded\":*",
    "{\"format\":[0-9],\"name\":*,\"questions\":*",
    "{\"format\":[0-9],\"axis\":*,\"input_bytes\":*",
    "<?xml*?><testsuitesname=\"qxverify\"*",
    "<!DOCTYPEhtml>*<title>qxverify:*</title><style>*",
    "<!DOCTYPEhtml>*<title>qxdiff:*</title><style>*",
    NULL,
};

static const char *const baseline_starts[] = {"{\"format\":[0-9],\"id\":*[[]failure*ofport*", NULL};

static const char *const profile_starts[] = {"{\"format\":[0-9],\"name\":*,\"parent\":*", NULL};

typedef struct writer {
    const char *option;
    const char *const *starts; // of the only files that it may replace; NULL if it may replace any
    bool is_dump;
} writer;

static const writer writers[] = {
    {"--output", NULL, false},
    {"--save-scales", NULL, false},
    {"--save-zero-points", NULL, false},
    {"--save-failures", baseline_starts, false},
    {"--json", report_starts, false},
    {"--junit", report_starts, false},
    {"--html", report_starts, false},
    {"--dump", NULL, true},
    {"--save-profile", profile_starts, false},
};

// What a dump may replace in its folder.
static const char *const dump_files[] = {"tensor-[0-9]*", "sample-[0-9]*/tensor-[0-9]*"};

#define SHELL_BREAKS " \t\n;&|<>()`="
#define MAX_SHELL_DEPTH 4 // of commands quoted within commands

typedef struct text_list {
    const char *text;
    const struct text_list *next;
} text_list;

static void push(const text_list **list, const char *text, arena *memory)
{
    *list = arena_copy(memory, &(text_list){text, *list}, 1, sizeof **list);
}

static bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

// Without the format in front and the tensor behind, which a tensor file's name may have.
static const char *path_of(const char *spelled, arena *memory)
{
    tensor_name name;
    problem trouble;
    return tensor_name_parse(spelled, memory, &name, &trouble) ? name.path : spelled;
}

// With its quotes and backslashes.
static size_t shell_word_length(const char *text)
{
    char quote = '\0';
    const char *end = text;
    for (; *end != '\0' && (quote != '\0' || strchr(SHELL_BREAKS, *end) == NULL); end++) {
        if (*end == '\\' && quote != '\'' && end[1] != '\0') {
            end++;
        } else if (*end == quote) {
            quote = '\0';
        } else if (quote == '\0' && (*end == '\'' || *end == '"')) {
            quote = *end;
        }
    }
    return (size_t)(end - text);
}

// The words as a shell would expand them, but for those that it writes to. Nothing is run.
// NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it
static void collect_words(const char *line, int depth, const text_list **words, arena *memory)
{
    while (*line != '\0' && depth < MAX_SHELL_DEPTH) {
        const size_t gap = strspn(line, SHELL_BREAKS);
        const bool is_written = memchr(line, '>', gap) != NULL;
        const char *typed =
            arena_print(memory, "%.*s", (int)shell_word_length(line + gap), line + gap);
        line += gap + strlen(typed);
        wordexp_t expanded;
        if (is_written || wordexp(typed, &expanded, WRDE_NOCMD) != 0) {
            continue;
        }
        for (size_t i = 0; i < expanded.we_wordc; i++) {
            const char *word = arena_print(memory, "%s", expanded.we_wordv[i]);
            push(words, word, memory);
            if (strpbrk(word, SHELL_BREAKS) != NULL) {
                collect_words(word, depth + 1, words, memory);
            }
        }
        wordfree(&expanded);
    }
}

// A word may name a file here, on the PATH, or in a folder that another word names, as after cd.
static void protect_command(const char *line, arena *memory)
{
    const text_list *words = NULL;
    collect_words(line, 0, &words, memory);
    const text_list *folders = NULL;
    const char *search = getenv("PATH");
    for (char *rest = arena_print(memory, "%s", search != NULL ? search : ""); rest != NULL;) {
        push(&folders, strsep(&rest, ":"), memory);
    }
    for (const text_list *word = words; word != NULL; word = word->next) {
        if (is_folder(word->text)) {
            push(&folders, word->text, memory);
        }
    }
    for (const text_list *word = words; word != NULL; word = word->next) {
        output_protect(word->text);
        for (const text_list *folder = folders; folder != NULL; folder = folder->next) {
            output_protect(arena_print(memory, "%s/%s", folder->text, word->text));
        }
    }
}

static void protect_path(const char *spelled, const text_list **folders, arena *memory)
{
    output_protect(spelled);
    output_protect(path_of(spelled, memory));
    char folder[PATH_MAX];
    if (is_folder(spelled) && realpath(spelled, folder) != NULL) {
        push(folders, arena_print(memory, "%s/", folder), memory);
    }
}

// NULL if the option writes nothing.
static const writer *writer_of(const option *named)
{
    for (size_t i = 0; i < QX_COUNT_OF(writers) && named->value != NULL; i++) {
        if (strcmp(named->name, writers[i].option) == 0) {
            return &writers[i];
        }
    }
    return NULL;
}

// Returns the folders among the inputs, each with a slash at its end.
static const text_list *protect_inputs(const command *chosen, const arguments *given)
{
    const text_list *folders = NULL;
    for (size_t i = 0; i < given->operand_count && !chosen->operands_are_words; i++) {
        protect_path(given->operands[i], &folders, given->memory);
    }
    for (size_t i = 0; i < given->setting_count; i++) {
        const option *named = given->settings[i].option;
        const char *value = given->settings[i].value;
        if (named->value == NULL || writer_of(named) != NULL) {
            continue;
        }
        if (strcmp(named->value, "COMMAND") == 0) {
            protect_command(value, given->memory);
        } else if (strstr(named->value, "FILE") != NULL || strstr(named->value, "PATH") != NULL ||
                   strstr(named->value, "DIR") != NULL ||
                   (strcmp(named->name, "--port") == 0 && names_shared_object(value))) {
            protect_path(value, &folders, given->memory);
        }
    }
    return folders;
}

// Of the files in an input folder, only an earlier report is surely not read.
static bool spares_folders(const char *path, const char *const *starts, const text_list *folders,
                           problem *trouble)
{
    struct stat status;
    char target[PATH_MAX];
    if (output_is_stdout(path) || stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        !output_resolve(path, target)) {
        return true;
    }
    if (starts != NULL && status.st_size != 0 &&
        output_replaces_only_report(path, starts, trouble)) {
        return true;
    }
    for (; folders != NULL; folders = folders->next) {
        if (strncmp(target, folders->text, strlen(folders->text)) == 0) {
            return PROBLEM(trouble,
                           "%s: is in an input folder, and would be overwritten (give the output "
                           "another name)",
                           path);
        }
    }
    return true;
}

// A pattern for `files` in the folder of that very name.
static const char *pattern_within(const char *folder, const char *files, arena *memory)
{
    char *escaped = arena_take(memory, 2 * strlen(folder) + 1, 1);
    for (char *end = escaped; *folder != '\0'; *end++ = *folder++) {
        if (strchr("*?[\\", *folder) != NULL) {
            *end++ = '\\';
        }
    }
    return arena_print(memory, "%s/%s", escaped, files);
}

// The dump itself looks after the inputs, since it knows just which files it replaces.
static bool dump_spares(const char *path, const text_list *outputs, arena *memory, problem *trouble)
{
    char folder[PATH_MAX];
    bool good = true;
    for (size_t i = 0; i < QX_COUNT_OF(dump_files) && good && realpath(path, folder) != NULL; i++) {
        const char *pattern = pattern_within(folder, dump_files[i], memory);
        glob_t found = {0};
        if (glob(pattern, GLOB_NOSORT, NULL, &found) == GLOB_NOSPACE) {
            fail("out of memory");
        }
        for (size_t n = 0; n < found.gl_pathc && good; n++) {
            good = outputs_differ(found.gl_pathv[n], "-", trouble);
        }
        globfree(&found);
        for (const text_list *other = outputs; other != NULL && good; other = other->next) {
            char target[PATH_MAX];
            good = !output_resolve(other->text, target) ||
                   fnmatch(pattern, target, FNM_PATHNAME) != 0 ||
                   PROBLEM(trouble, "%s: is named for two outputs: --dump writes such files",
                           other->text);
        }
    }
    return good;
}

void check_overwriting(const command *chosen, const arguments *given)
{
    arena *memory = given->memory;
    const text_list *folders = protect_inputs(chosen, given);
    const text_list *outputs = NULL;
    const char *dump = NULL;
    problem trouble;
    bool good = output_spares_inputs("-", &trouble);
    for (size_t i = 0; i < given->setting_count && good; i++) {
        const writer *output = writer_of(given->settings[i].option);
        if (output == NULL) {
            continue;
        }
        const char *spelled = given->settings[i].value;
        const char *const *starts = output->starts;
        const char *path =
            starts != NULL || is_folder(spelled) ? spelled : path_of(spelled, memory);
        dump = output->is_dump ? path : dump;
        good = output_spares_inputs(path, &trouble) &&
               spares_folders(path, starts, folders, &trouble) &&
               (starts == NULL || output_replaces_only_report(path, starts, &trouble));
        for (const text_list *other = outputs; other != NULL && good; other = other->next) {
            good = outputs_differ(path, other->text, &trouble);
        }
        push(&outputs, path, memory);
    }
    if (!good || (dump != NULL && !dump_spares(dump, outputs, memory, &trouble))) {
        fail("%s", trouble.text);
    }
}
