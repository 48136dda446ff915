// Reads the file of --profile-file, and puts it in use.
#include "own_profile.h"

#include "vectors/profile_file.h"

void use_profile_file(const arguments *given)
{
    static ref_profile profile;
    const char *path = argument_text(given, "--profile-file");
    if (path != NULL) {
        problem trouble;
        or_fail(profile_file_read(path, &profile, &trouble), &trouble);
        ref_use_profile(&profile);
    }
}

void check_profile_suits_file(qx_profile profile)
{
    const ref_profile *own = ref_profile_in_use();
    if (own != NULL && !ref_profile_stands_for(own, profile)) {
        fail("--profile %s: the profile file %s takes the place of %s, so it would have no effect",
             qx_profile_name(profile), own->name, qx_profile_name(own->parent));
    }
}

void report_uncovered_cases(size_t covered, size_t uncovered)
{
    const ref_profile *own = ref_profile_in_use();
    if (own == NULL || uncovered == 0) {
        return;
    }
    if (covered == 0) {
        fail("no case is in profile %s, whose place the profile file %s takes",
             qx_profile_name(own->parent), own->name);
    }
    fprintf(stderr,
            "qx: note: %zu of %zu cases aren't in profile %s, so the profile file %s leaves them "
            "alone\n",
            uncovered, covered + uncovered, qx_profile_name(own->parent), own->name);
}
