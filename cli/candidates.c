// Opens what the command line says is under test.
#include "candidates.h"

#include <stdlib.h>

#include "ref/ref.h"
#include "runner/ports.h"
#include "transports/transports.h"

#define MAX_SECONDS 86400

static const ref_mistake *catalogued(const char *name)
{
    if (ref_mistake_named(name) != NULL) {
        return ref_mistake_named(name);
    }
    static const char *names[256];
    size_t count = 0;
    for (; count < QX_COUNT_OF(names) && ref_mistake_at(count) != NULL; count++) {
        names[count] = ref_mistake_at(count)->name;
    }
    const char *nearest = nearest_name(name, &(qx_names){names, count});
    fail("unknown mistake '%.200s'%s%s%s (`qx list mistakes` has them all)", name,
         nearest != NULL ? "; did you mean '" : "", nearest != NULL ? nearest : "",
         nearest != NULL ? "'?" : "");
}

static bool take_profile(const char *name, ref_combination *made)
{
    for (qx_profile profile = 0; profile < QX_PROFILE_COUNT; profile++) {
        if (strcmp(name, qx_profile_name(profile)) == 0) {
            *made = (ref_combination){.has_profile = true, .profile = profile};
        }
    }
    return made->has_profile;
}

const ref_mistake *mistake_of_port(const char *name)
{
    static arena kept; // for as long as the ports run
    if (strncmp(name, WRONG_PORT_PREFIX, strlen(WRONG_PORT_PREFIX)) != 0) {
        return NULL;
    }
    name += strlen(WRONG_PORT_PREFIX);
    if (strchr(name, '+') == NULL) {
        return catalogued(name);
    }
    ref_combination *made = arena_take(&kept, 1, sizeof *made);
    for (const char *next = name; next != NULL;) {
        const char *end = strchr(next, '+');
        const char *part = arena_print(&kept, "%.*s", (int)strcspn(next, "+"), next);
        if (next != name || !take_profile(part, made)) {
            if (made->count == REF_MAX_PARTS) {
                fail("a port can make at most %d mistakes at once", REF_MAX_PARTS);
            }
            if (!ref_combination_add(made, catalogued(part))) {
                fail("mistake '%s' can't join '%.*s': they replace the same step, or one is about "
                     "buffers",
                     part, (int)(next - name - 1), name);
            }
        }
        next = end != NULL ? end + 1 : NULL;
    }
    return arena_copy(&kept, &(ref_mistake){.name = name, .whole = made}, 1, sizeof(ref_mistake));
}

static candidate *open_port(const char *name, const link_options *link, problem *trouble)
{
    if (mistake_of_port(name) != NULL) {
        return candidate_of_mistake(mistake_of_port(name));
    }
    if (names_shared_object(name)) {
        return candidate_of_shared_object(name, link, trouble);
    }
    return candidate_of_builtin(name, trouble);
}

static const struct {
    const char *option;
    candidate *(*open)(const char *value, const link_options *link, problem *trouble);
} ways_in[] = {
    {"--port", open_port},
    {"--exec", candidate_of_program},
    {"--firmware", candidate_of_firmware},
    {"--serial", candidate_of_serial},
    {"--recorded", candidate_of_recording},
};

double argument_seconds(const arguments *given, const char *name, double otherwise)
{
    const char *text = argument_text(given, name);
    if (text == NULL) {
        return otherwise;
    }
    char *end = NULL;
    const double seconds = strtod(text, &end);
    if (*end != '\0' || !(seconds > 0) || seconds > MAX_SECONDS) {
        fail("%s: '%s' is not a number of seconds above 0 and up to %d", name, text, MAX_SECONDS);
    }
    return seconds;
}

static link_options link_options_of(const arguments *given)
{
    return (link_options){
        .timeout_seconds = argument_seconds(given, "--timeout", DEFAULT_TIMEOUT_SECONDS),
        .baud = (long)argument_integer(given, "--baud", 1, INT32_MAX, 115200),
    };
}

static candidate_list opened;
static arena opened_memory;

static void close_opened(void)
{
    for (size_t i = 0; i < opened.count; i++) {
        opened.each[i]->close(opened.each[i]);
    }
    arena_clear(&opened_memory);
}

static void open_if_way_in(const char *flag, const char *value, const link_options *link)
{
    for (size_t way = 0; way < QX_COUNT_OF(ways_in); way++) {
        if (strcmp(ways_in[way].option, flag) != 0) {
            continue;
        }
        problem trouble;
        opened.each[opened.count] = ways_in[way].open(value, link, &trouble);
        if (opened.each[opened.count] == NULL) {
            fail("%s: %s", flag, trouble.text);
        }
        opened.count++;
    }
}

// With no way in given, it opens the port `otherwise`, or every built-in one if that is NULL.
static candidate_list open_ways_in(const arguments *given, const char *otherwise)
{
    const link_options link = link_options_of(given);
    size_t builtins = 0;
    while (builtin_port_name(builtins) != NULL) {
        builtins++;
    }
    opened.each = arena_take(&opened_memory, given->setting_count + builtins, sizeof(candidate *));
    for (size_t i = 0; i < given->setting_count; i++) {
        open_if_way_in(given->settings[i].option->name, given->settings[i].value, &link);
    }
    if (opened.count == 0 && otherwise != NULL) {
        open_if_way_in("--port", otherwise, &link);
    } else if (opened.count == 0 && ref_profile_in_use() != NULL) {
        fail("--profile-file needs a port to check, such as --port or --exec: the built-in back "
             "ends "
             "have only the stock profiles");
    } else if (opened.count == 0) {
        for (size_t i = 0; i < builtins; i++) {
            open_if_way_in("--port", builtin_port_name(i), &link);
        }
    }
    // Last, so that it runs before the handler that kills what the candidates have started.
    atexit(close_opened);
    return opened;
}

candidate_list open_candidates(const arguments *given)
{
    return open_ways_in(given, NULL);
}

candidate *open_one_candidate(const arguments *given)
{
    const candidate_list list =
        open_ways_in(given, ref_profile_in_use() != NULL ? ref_port.name : "lib");
    if (list.count != 1) {
        fail("%zu ports are given; this command takes one at a time", list.count);
    }
    const candidate *one = list.each[0];
    if (ref_profile_in_use() != NULL && one->built_in && strcmp(one->name, ref_port.name) != 0) {
        fail("--port %s has only the stock profiles; leave it out, and the reference computes the "
             "profile file",
             one->value);
    }
    return list.each[0];
}
