// A finding in words.
#include "explain/diagnosis.h"

void print_subject(FILE *stream, const finding *found)
{
    const char *separator = "";
    for (qx_op op = 0; op < QX_OP_COUNT; op++) {
        if (qx_op_set_has(&found->ops, op)) {
            fprintf(stream, "%s%s", separator, qx_op_name(op));
            separator = ", ";
        }
    }
    separator = " in ";
    for (qx_profile profile = 0; profile < QX_PROFILE_COUNT; profile++) {
        if ((found->profiles & QX_BIT(profile)) != 0) {
            fprintf(stream, "%s%s", separator, qx_profile_name(profile));
            separator = ", ";
        }
    }
    fprintf(stream, ": %zu of %zu case%s%s\n", found->failed, found->compared,
            found->compared == 1 ? " fails"
            : found->failed == 1 ? "s fails"
                                 : "s fail",
            found->on_project_rules ? ", on this project's own rules" : "");
}

size_t mistakes_worth_telling(const finding *found)
{
    return mistakes_to_fix(&found->matching);
}

static bool was_told(const ref_mistake *mistake, const finding *earlier, const finding *found)
{
    for (; earlier != NULL && earlier != found; earlier = earlier->next) {
        for (size_t i = 0; i < mistakes_worth_telling(earlier); i++) {
            if (earlier->matching.mistakes[i] == mistake) {
                return true;
            }
        }
    }
    return false;
}

bool finding_is_told(const finding *found, const finding *earlier)
{
    for (size_t i = 0; i < found->matching.mistake_count; i++) {
        if (was_told(found->matching.mistakes[i], earlier, found)) {
            return true;
        }
    }
    return false;
}

static void print_pattern(FILE *stream, const patterns *pattern)
{
    fputs("  No profile and no known mistake reproduces the port's answers.\n", stream);
    for (size_t i = 0; i < pattern->count; i++) {
        fprintf(stream, "%s%s", i == 0 ? "  The differences are " : "; ", pattern->phrases[i]);
    }
    fputs(pattern->count != 0 ? ".\n" : "", stream);
}

void print_finding(FILE *stream, const finding *found, const finding *earlier)
{
    print_subject(stream, found);
    print_explanation(stream, found, earlier);
}

void print_conclusion(FILE *stream, const finding *found)
{
    const matches *matching = &found->matching;
    if (matching->profiles == 0 && matching->mistake_count == 0) {
        print_pattern(stream, &found->pattern);
        return;
    }
    print_match_conclusion(stream, matching);
}

void print_explanation(FILE *stream, const finding *found, const finding *earlier)
{
    print_conclusion(stream, found);
    for (size_t i = 0; i < mistakes_worth_telling(found); i++) {
        const ref_mistake *mistake = found->matching.mistakes[i];
        if (!was_told(mistake, earlier, found)) {
            fprintf(stream, "  %s: %s\n    Fix: %s\n", mistake->name, mistake->cause, mistake->fix);
        }
    }
}
