// Talks to a process or a device under a deadline, and keeps the end of its log.
#include "transports/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "process_group.h"

#define CHUNK_BYTES 65536 // what a pipe holds
#define LOG_BYTES 4096
#define LOG_LINES 20

// A grandchild may hold the pipes open, so silence is broken this often to look for an exit.
#define WATCH_MILLISECONDS 50

struct child {
    process_group group; // its leader is 0 for a device
    group_pipes ends;
    const uint8_t *queued;
    size_t queued_count;
    arena queue_memory;
    char log[LOG_BYTES];
    size_t log_length;
    bool log_cut;
    uint8_t chunk[CHUNK_BYTES];
    arena memory;
};

double child_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static child *new_child(void)
{
    arena memory = {0};
    child *far = arena_take(&memory, 1, sizeof *far);
    far->memory = memory;
    return far;
}

static void free_child(child *far)
{
    arena memory = far->memory;
    arena_clear(&far->queue_memory);
    arena_clear(&memory);
}

static void never_block(int descriptor)
{
    fcntl(descriptor, F_SETFL, fcntl(descriptor, F_GETFL) | O_NONBLOCK);
}

child *child_of_function(child_function serve, const void *user, problem *trouble)
{
    child *far = new_child();
    if (!group_start(&far->group, serve, user, &far->ends)) {
        problem_write(trouble, "can't start a process: %s", strerror(errno));
        free_child(far);
        return NULL;
    }
    never_block(far->ends.input);
    never_block(far->ends.output);
    never_block(far->ends.log);
    return far;
}

child *child_of_command(const char *command, problem *trouble)
{
    return child_of_function(NULL, command, trouble);
}

child *child_of_descriptor(int descriptor)
{
    child *far = new_child();
    never_block(descriptor);
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    far->ends = (group_pipes){fcntl(descriptor, F_DUPFD_CLOEXEC, 0), descriptor, -1};
    return far;
}

static void close_end(int *descriptor)
{
    if (*descriptor >= 0) {
        close(*descriptor);
    }
    *descriptor = -1;
}

void child_send(child *far, const void *bytes, size_t count)
{
    arena memory = {0};
    uint8_t *joined = arena_take(&memory, far->queued_count + count, 1);
    if (far->queued_count != 0) {
        memcpy(joined, far->queued, far->queued_count);
    }
    memcpy(joined + far->queued_count, bytes, count);
    arena_clear(&far->queue_memory);
    far->queue_memory = memory;
    far->queued = joined;
    far->queued_count += count;
}

size_t child_unread(const child *far)
{
    int piped = 0;
    if (far->group.leader == 0 || ioctl(far->ends.input, FIONREAD, &piped) != 0) {
        piped = 0;
    }
    return far->queued_count + (size_t)piped;
}

static bool is_passing(ssize_t result)
{
    return result < 0 && (errno == EAGAIN || errno == EINTR);
}

// False if nobody is reading any more.
static bool write_some(child *far)
{
    struct sigaction before;
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = SIG_IGN}, &before);
    const ssize_t written = write(far->ends.input, far->queued, far->queued_count);
    const bool heard = written >= 0 || is_passing(written);
    sigaction(SIGPIPE, &before, NULL);
    if (written > 0) {
        far->queued += written;
        far->queued_count -= (size_t)written;
    }
    return heard;
}

// Closes the descriptor at its end.
static size_t read_some(int *descriptor, uint8_t bytes[CHUNK_BYTES])
{
    const ssize_t count = *descriptor >= 0 ? read(*descriptor, bytes, CHUNK_BYTES) : 0;
    if (count <= 0 && !is_passing(count)) {
        close_end(descriptor);
    }
    return count > 0 ? (size_t)count : 0;
}

void child_note(child *far, const void *bytes, size_t count)
{
    const size_t added = count < LOG_BYTES ? count : LOG_BYTES;
    const size_t kept = far->log_length < LOG_BYTES - added ? far->log_length : LOG_BYTES - added;
    far->log_cut = far->log_cut || added < count || kept < far->log_length;
    memmove(far->log, far->log + far->log_length - kept, kept);
    memcpy(far->log + kept, (const char *)bytes + count - added, added);
    far->log_length = kept + added;
}

static void read_log(child *far)
{
    uint8_t bytes[CHUNK_BYTES];
    const size_t count = read_some(&far->ends.log, bytes);
    if (count != 0) {
        child_note(far, bytes, count);
    }
}

static bool has_exited(const child *far)
{
    return far->group.leader != 0 && group_leader_ended(&far->group);
}

child_news child_receive(child *far, double deadline, const uint8_t **bytes, size_t *count)
{
    *bytes = far->chunk;
    *count = 0;
    bool heard = true;
    while (far->ends.output >= 0) {
        const double left = (deadline - child_clock()) * 1000;
        if (left <= 0) {
            return CHILD_LATE;
        }
        heard = heard && (far->queued_count == 0 || write_some(far));
        struct pollfd watched[] = {
            {.fd = far->ends.output, .events = POLLIN},
            {.fd = far->ends.log, .events = POLLIN},
            {.fd = heard && far->queued_count != 0 ? far->ends.input : -1, .events = POLLOUT},
        };
        poll(watched, 3, left < WATCH_MILLISECONDS ? (int)left + 1 : WATCH_MILLISECONDS);
        if (watched[1].revents != 0) {
            read_log(far);
        }
        // Asked before the read, so that nothing written just before an exit is lost.
        const bool exited = watched[0].revents == 0 && has_exited(far);
        if (watched[0].revents != 0 || exited) {
            *count = read_some(&far->ends.output, far->chunk);
        }
        if (*count != 0) {
            return CHILD_WROTE;
        }
        if (exited) {
            break;
        }
    }
    return CHILD_GONE;
}

static size_t start_of_last_lines(const child *far)
{
    size_t lines = 0;
    for (size_t at = far->log_length - 1; at > 0; at--) {
        if (far->log[at - 1] == '\n' && ++lines == LOG_LINES) {
            return at;
        }
    }
    return 0;
}

const char *child_take_log(child *far, arena *memory)
{
    read_log(far);
    if (far->log_length == 0) {
        return NULL;
    }
    const size_t start = start_of_last_lines(far);
    char *text = arena_take(memory, far->log_length + sizeof "...\n\n", 1);
    char *end = start != 0 || far->log_cut ? stpcpy(text, "...\n") : text;
    for (size_t i = start; i < far->log_length; i++) {
        if (far->log[i] != '\r' && far->log[i] != '\0') {
            *end++ = far->log[i];
        }
    }
    if (end == text || end[-1] != '\n') {
        *end = '\n';
    }
    far->log_length = 0;
    far->log_cut = false;
    return text;
}

// Keeps reading, since a process can't leave while it is stuck in a write.
static void await_exit(child *far, double seconds)
{
    const double deadline = child_clock() + seconds;
    while (far->group.leader != 0 && !has_exited(far) && child_clock() < deadline) {
        struct pollfd watched[] = {{.fd = far->ends.output, .events = POLLIN},
                                   {.fd = far->ends.log, .events = POLLIN}};
        poll(watched, 2, 1);
        read_some(&far->ends.output, far->chunk);
        read_log(far);
    }
}

const char *child_ending(child *far, arena *memory)
{
    if (far->group.leader == 0) {
        return "closed the connection";
    }
    await_exit(far, CHILD_GRACE_SECONDS);
    const char *ending = group_leader_ending(&far->group, memory);
    return ending != NULL ? ending : "closed its output";
}

void child_stop(child *far, double grace_seconds)
{
    if (far == NULL) {
        return;
    }
    close_end(&far->ends.input);
    await_exit(far, grace_seconds);
    if (far->group.leader != 0) {
        group_kill(&far->group);
    }
    close_end(&far->ends.output);
    close_end(&far->ends.log);
    free_child(far);
}
