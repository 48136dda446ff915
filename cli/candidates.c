// Opens what the command line says is under test.
#include "candidates.h"

#include <stdlib.h>

#include "conformance/ports.h"

#define DEFAULT_TIMEOUT_SECONDS 10
#define MAX_TIMEOUT_SECONDS 86400

const ref_mistake *mistake_of_port(const char *name)
{
    if (strncmp(name, WRONG_PORT_PREFIX, strlen(WRONG_PORT_PREFIX)) != 0) {
        return NULL;
    }
    name += strlen(WRONG_PORT_PREFIX);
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

static link_options link_options_of(const arguments *given)
{
    link_options link = {
        .timeout_seconds = DEFAULT_TIMEOUT_SECONDS,
        .baud = (long)argument_integer(given, "--baud", 1, INT32_MAX, 115200),
    };
    const char *text = argument_text(given, "--timeout");
    if (text != NULL) {
        char *end = NULL;
        link.timeout_seconds = strtod(text, &end);
        if (*end != '\0' || !(link.timeout_seconds > 0) ||
            link.timeout_seconds > MAX_TIMEOUT_SECONDS) {
            fail("--timeout: '%s' is not a number of seconds above 0 and up to %d", text,
                 MAX_TIMEOUT_SECONDS);
        }
    }
    return link;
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

candidate_list open_candidates(const arguments *given)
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
    if (opened.count == 0) {
        for (size_t i = 0; i < builtins; i++) {
            open_if_way_in("--port", builtin_port_name(i), &link);
        }
    }
    // Last, so that it runs before the handler that kills what the candidates have started.
    atexit(close_opened);
    return opened;
}
