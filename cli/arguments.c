// Splitting a command line into options and operands.
#include "arguments.h"

static const option *find_option(const command *chosen, const char *name, arena *memory)
{
    size_t count = 0;
    for (const option *each = chosen->options; each->name != NULL; each++, count++) {
        if (strcmp(name, each->name) == 0 ||
            (each->letter != 0 && name[1] == each->letter && name[2] == '\0')) {
            return each;
        }
    }
    const char **names = arena_take(memory, count + 1, sizeof *names);
    for (size_t i = 0; i < count; i++) {
        names[i] = chosen->options[i].name;
    }
    names[count] = "--help";
    fail_unknown("option", name, &(qx_names){names, count + 1});
}

// Returns whether the option took `next`, which may be NULL, as its value.
static bool add_setting(arguments *given, const command *chosen, const char *word, const char *next)
{
    const size_t length = strcspn(word, "=");
    const char *name = arena_print(given->memory, "%.*s", (int)length, word);
    const option *found = find_option(chosen, name, given->memory);
    if (!found->repeats && argument_given(given, found->name)) {
        fail("%s is given twice", name);
    }
    const char *value = word[length] == '=' ? word + length + 1 : NULL;
    if (found->value == NULL && value != NULL) {
        fail("%s takes no value", name);
    }
    const bool takes_next =
        found->value != NULL && value == NULL && next != NULL && strncmp(next, "--", 2) != 0;
    value = takes_next ? next : value != NULL ? value : "";
    if (found->value != NULL && value[0] == '\0') {
        fail("%s needs a value: %s %s", name, name, found->value);
    }
    given->settings[given->setting_count++] = (struct setting){found, value};
    return takes_next;
}

arguments parse_arguments(const command *chosen, int count, char *const *words, arena *memory)
{
    arguments given = {
        .memory = memory,
        .operands = arena_take(memory, (size_t)count, sizeof *given.operands),
        .settings = arena_take(memory, (size_t)count, sizeof *given.settings),
    };
    bool options_ended = false;
    for (int i = 0; i < count; i++) {
        if (options_ended || words[i][0] != '-' || words[i][1] == '\0') {
            given.operands[given.operand_count++] = words[i];
        } else if (strcmp(words[i], "--") == 0) {
            options_ended = true;
        } else {
            i += add_setting(&given, chosen, words[i], i + 1 < count ? words[i + 1] : NULL);
        }
    }
    if (given.operand_count > chosen->max_operands) {
        fail("unexpected argument '%.200s' (usage: qx %s %s)", given.operands[chosen->max_operands],
             chosen->name, chosen->usage);
    }
    if (given.operand_count < chosen->min_operands) {
        fail("an argument is missing (usage: qx %s %s)", chosen->name, chosen->usage);
    }
    return given;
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
    return argument_nth(given, name, 0);
}

bool argument_given(const arguments *given, const char *name)
{
    return argument_text(given, name) != NULL;
}

void require_argument(const arguments *given, const char *name)
{
    if (!argument_given(given, name)) {
        fail("%s is required (see --help)", name);
    }
}

void forbid_together(const arguments *given, const char *name, const char *other)
{
    if (argument_given(given, name) && argument_given(given, other)) {
        fail("%s can't be used with %s", name, other);
    }
}

void require_with(const arguments *given, const char *name, const char *other)
{
    if (argument_given(given, name) && !argument_given(given, other)) {
        fail("%s needs %s too", name, other);
    }
}
