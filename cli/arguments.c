// Checks a command's operands, and which of its options go together.
#include "arguments.h"

arguments parse_arguments(const command *chosen, int count, char *const *words, arena *memory)
{
    arguments given;
    problem trouble;
    or_fail(options_parse(&given, chosen->options, count, words, memory, &trouble), &trouble);
    if (given.operand_count > chosen->max_operands) {
        fail("unexpected argument '%.200s' (usage: qx %s %s)", given.operands[chosen->max_operands],
             chosen->name, chosen->usage);
    }
    if (given.operand_count < chosen->min_operands) {
        fail("an argument is missing (usage: qx %s %s)", chosen->name, chosen->usage);
    }
    return given;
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
