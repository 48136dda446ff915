// Output files that appear whole and together, or not at all.
#include "vectors/output_file.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "vectors/ending.h"

#define MAX_FILES 8
#define MAX_LINKS 40

typedef struct output {
    const char *path; // as the user gave it
    FILE *stream;
    char target[PATH_MAX];    // where the file ends up, with links followed
    char temporary[PATH_MAX]; // "" for what is written in place
} output;

// Global, for the signal handler. They change only while endings are postponed.
static output files[MAX_FILES];
static volatile sig_atomic_t file_count;

static void remove_temporaries(void)
{
    for (int i = 0; i < file_count; i++) {
        if (files[i].temporary[0] != '\0') {
            unlink(files[i].temporary);
        }
    }
}

bool output_is_stdout(const char *path)
{
    struct stat named;
    struct stat standard;
    return strcmp(path, "-") == 0 ||
           (stat(path, &named) == 0 && fstat(STDOUT_FILENO, &standard) == 0 &&
            named.st_dev == standard.st_dev && named.st_ino == standard.st_ino);
}

// Writes the first `length` bytes of `start`, then `end`. False, with errno set, if they don't fit.
static bool join(char out[PATH_MAX], const char *start, size_t length, const char *end)
{
    if (length + strlen(end) >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return false;
    }
    memmove(out, start, length);
    memcpy(out + length, end, strlen(end) + 1);
    return true;
}

static size_t folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash != NULL ? (size_t)(slash + 1 - path) : 0;
}

// The absolute name of the file that `path` leads to, which needn't exist yet.
static bool resolve(const char *path, char target[PATH_MAX])
{
    char name[PATH_MAX];
    char other[PATH_MAX];
    if (!join(name, "", 0, path)) {
        return false;
    }
    ssize_t length = 0;
    for (int links = 0; (length = readlink(name, other, sizeof other - 1)) >= 0; links++) {
        other[length] = '\0';
        errno = ELOOP;
        if (links == MAX_LINKS ||
            !join(name, name, other[0] == '/' ? 0 : folder_length(name), other)) {
            return false;
        }
    }
    return join(other, name, folder_length(name), ".") && realpath(other, target) != NULL &&
           join(target, target, strlen(target), "/") &&
           join(target, target, strlen(target), name + folder_length(name));
}

static mode_t default_mode(void)
{
    const mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

// Adds `file` to the set, with a new temporary. NULL with errno set.
static FILE *open_temporary(output *file, mode_t mode)
{
    if (!join(file->temporary, file->target, folder_length(file->target), ".qx-XXXXXX")) {
        return NULL;
    }
    const sigset_t before = ending_postpone();
    const int descriptor = mkstemp(file->temporary);
    file_count += descriptor >= 0;
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (descriptor < 0) {
        return NULL;
    }
    (void)fchmod(descriptor, mode); // some file systems have no modes
    return fdopen(descriptor, "wb");
}

static bool is_taken(const output *file)
{
    for (int i = 0; i < file_count; i++) {
        if (strcmp(files[i].target, file->target) == 0) {
            return true;
        }
    }
    return false;
}

FILE *output_open(const char *path, problem *trouble)
{
    if (file_count == MAX_FILES) {
        problem_write(trouble, "%s: more than %d outputs at once", path, MAX_FILES);
        return NULL;
    }
    ending_arrange(remove_temporaries);
    output *file = &files[file_count];
    *file = (output){.path = strcmp(path, "-") == 0 ? "standard output" : path};
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    // A name that is too long must fail now, not when other files have already been renamed.
    const bool may_create = !exists && errno == ENOENT;
    const bool standard = output_is_stdout(path);
    const bool in_place = standard || (exists && !S_ISREG(status.st_mode));
    const bool named =
        in_place ? join(file->target, "", 0, standard ? "-" : path) : resolve(path, file->target);
    if (named && strcmp(path, "/dev/null") != 0 && is_taken(file)) {
        problem_write(trouble, "%s: is named for two outputs", file->path);
        return NULL;
    }
    if (named && in_place) {
        file->stream = standard ? stdout : fopen(path, "wb");
        file_count += file->stream != NULL;
    } else if (named && (may_create || access(path, W_OK) == 0)) {
        file->stream = open_temporary(file, exists ? status.st_mode & 0777 : default_mode());
    }
    if (file->stream == NULL) {
        problem_write(trouble, "%s: can't write: %s", file->path, strerror(errno));
    }
    return file->stream;
}

// False, with errno set, if any write to the file failed.
static bool finish(output *file)
{
    FILE *stream = file->stream;
    file->stream = NULL;
    if (stream == NULL) {
        return false;
    }
    const bool written = fflush(stream) == 0 && !ferror(stream);
    return (stream == stdout || fclose(stream) == 0) && written;
}

void output_discard(void)
{
    for (int i = 0; i < file_count; i++) {
        (void)finish(&files[i]);
    }
    remove_temporaries();
    file_count = 0;
}

bool output_commit(problem *trouble)
{
    const output *failed = NULL;
    for (int i = 0; i < file_count && failed == NULL; i++) {
        failed = finish(&files[i]) ? NULL : &files[i];
    }
    const sigset_t before = ending_postpone();
    for (int i = 0; i < file_count && failed == NULL; i++) {
        if (files[i].temporary[0] == '\0' || rename(files[i].temporary, files[i].target) == 0) {
            files[i].temporary[0] = '\0';
        } else {
            failed = &files[i];
        }
    }
    if (failed != NULL) {
        problem_write(trouble, "%s: can't write: %s", failed->path, strerror(errno));
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    output_discard();
    return failed == NULL;
}
