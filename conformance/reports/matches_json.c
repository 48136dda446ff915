// Profiles, mistakes and patterns as JSON lists.
#include "matches_json.h"

json_t *profiles_as_json(uint32_t profiles)
{
    json_t *names = json_array();
    for (qx_profile each = 0; each < QX_PROFILE_COUNT; each++) {
        if ((profiles & QX_BIT(each)) != 0) {
            json_array_append_new(names, json_string(qx_profile_name(each)));
        }
    }
    return names;
}

json_t *mistakes_as_json(const matches *matching)
{
    json_t *mistakes = json_array();
    for (size_t i = 0; i < matching->mistake_count; i++) {
        const ref_mistake *mistake = matching->mistakes[i];
        json_array_append_new(mistakes, json_pack("{ss ss ss}", "name", mistake->name, "cause",
                                                  mistake->cause, "fix", mistake->fix));
    }
    return mistakes;
}

json_t *pattern_as_json(const patterns *pattern)
{
    json_t *phrases = json_array();
    for (size_t i = 0; i < pattern->count; i++) {
        json_array_append_new(phrases, json_string(pattern->phrases[i]));
    }
    return phrases;
}
