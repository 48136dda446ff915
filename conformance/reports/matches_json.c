// Profiles, mistakes and patterns as JSON lists.
#include "matches_json.h"

#include "base/capture.h"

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
    for (size_t i = 0; i < mistakes_to_fix(matching); i++) {
        const ref_mistake *mistake = matching->mistakes[i];
        json_array_append_new(mistakes, json_pack("{ss ss ss}", "name", mistake->name, "cause",
                                                  mistake->cause, "fix", mistake->fix));
    }
    return mistakes;
}

static json_t *name_as_json(const ref_combination *arithmetic)
{
    arena memory = {0};
    capture words;
    print_arithmetic_name(capture_start(&words), arithmetic);
    json_t *name = json_string(capture_end(&words, &memory));
    arena_clear(&memory);
    return name;
}

json_t *arithmetic_as_json(const matches *matching)
{
    if (!is_explained(matching)) {
        return json_null();
    }
    json_t *alike = json_array();
    json_t *open = json_array();
    for (size_t i = 1; i < matching->rival_count; i++) {
        json_array_append_new((matching->alike & QX_BIT(i)) != 0 ? alike : open,
                              name_as_json(&matching->rivals[i]));
    }
    const stock_match stock = stock_of_matches(matching);
    return json_pack("{so so so ss? ss?}", "name", name_as_json(matching->rivals), "other_names",
                     alike, "rivals", open, "runtime", stock.runtime, "test_with_profile",
                     stock.has_profile ? qx_profile_name(stock.profile) : NULL);
}

json_t *pattern_as_json(const patterns *pattern)
{
    json_t *phrases = json_array();
    for (size_t i = 0; i < pattern->count; i++) {
        json_array_append_new(phrases, json_string(pattern->phrases[i]));
    }
    return phrases;
}
