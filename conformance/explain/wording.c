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
    if (found->failed == 0) {
        fputs(": a further fault, which only experiments have shown\n", stream);
        return;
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

static bool is_condition(const char *phrase)
{
    return strncmp(phrase, "only ", 5) == 0;
}

void print_condition(FILE *stream, const patterns *pattern)
{
    const char *separator = "";
    for (size_t i = 0; i < pattern->count; i++) {
        if (is_condition(pattern->phrases[i])) {
            fprintf(stream, "%s%s", separator, pattern->phrases[i]);
            separator = i + 2 == pattern->count ? ", and " : ", ";
        }
    }
}

// Returns how many phrases are left for the condition.
static size_t print_sizes(FILE *stream, const patterns *pattern)
{
    size_t said = 0;
    for (size_t i = 0; i < pattern->count; i++) {
        if (!is_condition(pattern->phrases[i])) {
            fprintf(stream, "%s%s",
                    said++ == 0 ? "  In the calls that were run, the differences are " : "; ",
                    pattern->phrases[i]);
        }
    }
    fputs(said != 0 ? ".\n" : "", stream);
    return pattern->count - said;
}

static const char *verb_of(uint32_t symptoms)
{
    return symptoms == QX_BIT(SYMPTOM_CRASH)     ? "crashes"
           : symptoms == QX_BIT(SYMPTOM_HANG)    ? "hangs"
           : symptoms == QX_BIT(SYMPTOM_REFUSAL) ? "refuses a valid call"
                                                 : "fails";
}

static void print_class(FILE *stream, const finding *found)
{
    const explained_class *told = found->studied;
    if (told->symptoms == QX_BIT(SYMPTOM_ODD_CALL)) {
        fputs("  These calls are invalid, or have an empty tensor.\n", stream);
        return;
    }
    if (told->condition.count != 0) {
        fprintf(stream, "  %s %s ", told->has_siblings ? "Other findings apart, it" : "It",
                verb_of(told->symptoms));
        print_condition(stream, &told->condition);
        fputs(".\n", stream);
    } else if (fails_everywhere(told)) {
        fprintf(stream, "  It %s under no special condition.\n", verb_of(told->symptoms));
    } else {
        fprintf(stream, "  It %s, and experiments confirmed no condition for that.\n",
                verb_of(told->symptoms));
    }
    if (told->meeting == told->meeting_failed) {
        fprintf(stream, "  It failed all %zu", told->meeting);
    } else {
        fprintf(stream, "  It failed %zu of %zu", told->meeting_failed, told->meeting);
    }
    fprintf(stream, "%s calls, in the cases and %zu experiments.\n",
            told->condition.count != 0 ? " such" : "", told->experiments);
    const located_step *located = &told->step;
    if (located->step != STAGE_UNKNOWN) {
        fprintf(stream, "  The fault is in %s.\n", stage_name(located->step));
    }
    for (size_t i = 0; i < located->count; i++) {
        fprintf(stream, "  %s\n", located->sentences[i]);
    }
}

void print_twin(FILE *stream, const finding *found)
{
    if (found->studied != NULL && found->studied->twin != NULL) {
        fprintf(stream, "  Its twin passes: the same call but for %s.\n",
                found->studied->twin_change);
    }
}

void print_finding(FILE *stream, const finding *found, const finding *earlier)
{
    print_subject(stream, found);
    print_explanation(stream, found, earlier);
}

void print_conclusion(FILE *stream, const finding *found)
{
    if (is_explained(&found->matching)) {
        print_match_conclusion(stream, &found->matching);
    } else if (found->example->judged.outcome == VERDICT_MISMATCH) {
        fputs("  No profile and no known mistake reproduces the port's answers.\n", stream);
    }
    const size_t conditions = print_sizes(stream, &found->pattern);
    if (found->studied != NULL) {
        print_class(stream, found);
    } else if (conditions != 0) {
        fputs("  In these answers they come ", stream);
        print_condition(stream, &found->pattern);
        fputs(".\n  No experiment has confirmed that, so it may be chance.\n", stream);
    }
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
