// Splits a command line into options and operands.
#include "base/options.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/suggestion.h"

static const option *find_option(const option *known, const char *name, arena *memory,
                                 problem *trouble)
{
    size_t count = 0;
    for (const option *each = known; each->name != NULL; each++, count++) {
        if (strcmp(name, each->name) == 0 ||
            (each->letter != 0 && name[1] == each->letter && name[2] == '\0')) {
            return each;
        }
    }
    const char **names = arena_take(memory, count + 1, sizeof *names);
    for (size_t i = 0; i < count; i++) {
        names[i] = known[i].name;
    }
    names[count] = "--help";
    problem_unknown(trouble, "option", name, &(qx_names){names, count + 1});
    return NULL;
}

// `next` may be NULL. *takes_next is whether it became the value.
static bool add_setting(arguments *given, const option *known, const char *word, const char *next,
                        bool *takes_next, problem *trouble)
{
    const size_t length = strcspn(word, "=");
    const char *name = arena_print(given->memory, "%.*s", (int)length, word);
    const option *found = find_option(known, name, given->memory, trouble);
    if (found == NULL) {
        return false;
    }
    if (!found->repeats && argument_given(given, found->name)) {
        return PROBLEM(trouble, "%s is given twice", name);
    }
    const char *value = word[length] == '=' ? word + length + 1 : NULL;
    if (found->value == NULL && value != NULL) {
        return PROBLEM(trouble, "%s takes no value", name);
    }
    *takes_next =
        found->value != NULL && value == NULL && next != NULL && strncmp(next, "--", 2) != 0;
    value = *takes_next ? next : value;
    if (found->value != NULL &&
        (value == NULL || (value[0] == '\0' && strcmp(found->value, "TEXT") != 0))) {
        return PROBLEM(trouble, "%s needs a value: %s %s", name, name, found->value);
    }
    given->settings[given->setting_count++] = (struct setting){found, value != NULL ? value : ""};
    return true;
}

bool options_parse(arguments *given, const option *known, int count, char *const *words,
                   arena *memory, problem *trouble)
{
    *given = (arguments){
        .memory = memory,
        .operands = arena_take(memory, (size_t)count, sizeof *given->operands),
        .settings = arena_take(memory, (size_t)count, sizeof *given->settings),
    };
    bool options_ended = false;
    for (int i = 0; i < count; i++) {
        if (options_ended || words[i][0] != '-' || words[i][1] == '\0') {
            given->operands[given->operand_count++] = words[i];
        } else if (strcmp(words[i], "--") == 0) {
            options_ended = true;
        } else {
            bool took_next = false;
            if (!add_setting(given, known, words[i], i + 1 < count ? words[i + 1] : NULL,
                             &took_next, trouble)) {
                return false;
            }
            i += took_next;
        }
    }
    return true;
}

const char *argument_nth(const arguments *given, const char *name, size_t index)
{
    for (size_t i = 0; i < given->setting_count; i++) {
        if (strcmp(given->settings[i].option->name, name) == 0 && index-- == 0) {
            return given->settings[i].value;
        }
    }
    return NULL;
}

const char *argument_text(const arguments *given, const char *name)
{
    const char *last = NULL;
    for (size_t i = 0; i < given->setting_count; i++) {
        if (strcmp(given->settings[i].option->name, name) == 0) {
            last = given->settings[i].value;
        }
    }
    return last;
}

bool argument_given(const arguments *given, const char *name)
{
    return argument_text(given, name) != NULL;
}

argument_list argument_all(const arguments *given, const char *name)
{
    const char **values = arena_take(given->memory, given->setting_count + 1, sizeof *values);
    size_t count = 0;
    while ((values[count] = argument_nth(given, name, count)) != NULL) {
        count++;
    }
    return (argument_list){count, values};
}

static bool all_digits(const char *text)
{
    return text[0] != '\0' && text[strspn(text, "0123456789")] == '\0';
}

bool option_integer(const arguments *given, const char *name, int64_t min, int64_t max,
                    int64_t *value, problem *trouble)
{
    const char *text = argument_text(given, name);
    if (text == NULL) {
        return true;
    }
    errno = 0;
    *value = strtoll(text, NULL, 10);
    if (!all_digits(text + (text[0] == '-' || text[0] == '+')) || errno != 0 || *value < min ||
        *value > max) {
        return PROBLEM(trouble, "%s must be an integer in %" PRId64 "..%" PRId64 ", not '%.200s'",
                       name, min, max, text);
    }
    return true;
}

bool option_unsigned(const arguments *given, const char *name, uint64_t *value, problem *trouble)
{
    const char *text = argument_text(given, name);
    if (text == NULL) {
        return true;
    }
    errno = 0;
    *value = strtoull(text, NULL, 10);
    if (!all_digits(text) || errno != 0) {
        return PROBLEM(trouble, "%s must be an integer in 0..%" PRIu64 ", not '%.200s'", name,
                       UINT64_MAX, text);
    }
    return true;
}

void print_options(FILE *stream, const option *known, int width)
{
    arena memory = {0};
    for (const option *each = known; each->name != NULL; each++) {
        const char *letter = each->letter != 0 ? arena_print(&memory, "-%c, ", each->letter) : "";
        const char *form = arena_print(&memory, "%s%s %s", letter, each->name,
                                       each->value != NULL ? each->value : "");
        fprintf(stream, "  %-*s %s\n", width, form, each->help);
    }
    arena_clear(&memory);
}
