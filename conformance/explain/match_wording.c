// Matches in words.
#include "explain/matches.h"

#define EXPLAINED_IN_FULL 4

void print_matches(FILE *stream, const matches *matching)
{
    const char *separator = "";
    for (qx_profile profile = 0; profile < QX_PROFILE_COUNT; profile++) {
        if ((matching->profiles & QX_BIT(profile)) != 0) {
            fprintf(stream, "%sprofile %s", separator, qx_profile_name(profile));
            separator = ", ";
        }
    }
    for (size_t i = 0; i < matching->mistake_count; i++) {
        fprintf(stream, "%smistake %s", separator, matching->mistakes[i]->name);
        separator = ", ";
    }
}

void print_match_conclusion(FILE *stream, const matches *matching)
{
    const bool by_symptom =
        matching->mistake_count != 0 && ref_mistake_is_about_buffers(matching->mistakes[0]);
    fputs(by_symptom ? "  Every failure has the symptom of " : "  Every output matches ", stream);
    print_matches(stream, matching);
    fputs(".\n", stream);
    if (matching->mistake_count > EXPLAINED_IN_FULL) {
        fputs("  These cases can't tell them apart; more of the suite may.\n", stream);
    }
}

size_t mistakes_to_fix(const matches *matching)
{
    return matching->mistake_count <= EXPLAINED_IN_FULL ? matching->mistake_count : 0;
}
