// A folder that appears whole or not at all.
#define _XOPEN_SOURCE 700 // for nftw
#include "base/output_folder.h"

#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define TEMPLATE "/.qx-XXXXXX"

// Global, for the handlers.
static char target[PATH_MAX];
static char temporary[PATH_MAX + sizeof TEMPLATE];
static volatile sig_atomic_t ending_signal;
static struct sigaction earlier_actions[SIGTERM + 1]; // they tidy up what else the program has made

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    (void)remove(path);
    return 0;
}

static void clean_up(void)
{
    if (temporary[0] != '\0') {
        nftw(temporary, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    }
    if (ending_signal != 0) {
        sigaction(ending_signal, &earlier_actions[ending_signal], NULL);
        raise(ending_signal);
    }
}

static void note_signal(int number)
{
    ending_signal = number;
}

// Without SA_RESTART, so that a signal also ends a wait for input.
static void arrange_cleanup(void)
{
    atexit(clean_up);
    for (const int *number = (const int[]){SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM, 0};
         *number != 0; number++) {
        struct sigaction *action = &earlier_actions[*number];
        if (sigaction(*number, NULL, action) == 0 && action->sa_handler != SIG_IGN &&
            action->sa_handler != note_signal) {
            sigaction(*number, &(struct sigaction){.sa_handler = note_signal}, NULL);
        }
    }
}

void output_folder_heed_signals(void)
{
    if (ending_signal != 0) {
        clean_up();
    }
}

// Why an existing path can't be replaced; NULL if it can.
static const char *obstacle_at(const char *path)
{
    DIR *folder = opendir(path);
    if (folder == NULL) {
        return strerror(errno);
    }
    bool empty = true;
    for (const struct dirent *entry; empty && (entry = readdir(folder)) != NULL;) {
        empty = strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0;
    }
    closedir(folder);
    if (!empty) {
        return "the folder isn't empty; name a new one";
    }
    char current[PATH_MAX];
    const bool is_current = getcwd(current, sizeof current) != NULL && strcmp(current, path) == 0;
    return is_current ? "it is the current folder; name a new one" : NULL;
}

static const char *make_temporary(mode_t mode)
{
    char parent[PATH_MAX];
    memcpy(parent, target, sizeof parent);
    snprintf(temporary, sizeof temporary, "%s" TEMPLATE, dirname(parent));
    arrange_cleanup();
    if (mkdtemp(temporary) == NULL) {
        temporary[0] = '\0';
        return strerror(errno);
    }
    (void)chmod(temporary, mode); // some file systems have no modes
    return NULL;
}

const char *output_folder_open(const char *path, problem *trouble)
{
    const mode_t mask = umask(0);
    umask(mask);
    struct stat status = {.st_mode = 0777 & ~mask};
    const char *obstacle = NULL;
    if (path[0] == '\0' || strcmp(path, "-") == 0) {
        obstacle = "this format needs a folder's name";
    } else if (realpath(path, target) != NULL && stat(target, &status) == 0) {
        obstacle = obstacle_at(target);
    } else if (snprintf(target, sizeof target, "%s", path) >= (int)sizeof target) {
        obstacle = strerror(ENAMETOOLONG);
    }
    if (obstacle == NULL) {
        obstacle = make_temporary(status.st_mode & 07777);
    }
    if (obstacle != NULL) {
        problem_write(trouble, "%s: can't write: %s", path, obstacle);
        return NULL;
    }
    return temporary;
}

bool output_folder_commit(problem *trouble)
{
    output_folder_heed_signals();
    // This fails if the target has gained a file meanwhile.
    if (rename(temporary, target) != 0) {
        return PROBLEM(trouble, "%s: can't write: %s", target, strerror(errno));
    }
    temporary[0] = '\0';
    return true;
}
