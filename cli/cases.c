// Turns operands and options into a stream of cases.
#include "cases.h"

#include "analysis/layer_calls.h"
#include "vectors/jsonl.h"

bool only_measures(qx_profile profile)
{
    for (qx_op op = 0; op < QX_OP_COUNT; op++) {
        const qx_method *method = qx_method_of(op, profile);
        if (method != NULL && method->multiplier == QX_MULTIPLIER_REAL) {
            return true;
        }
    }
    return false;
}

static selection selection_of(const arguments *given, const gen_request *request)
{
    const argument_list ids = argument_all(given, "--id");
    selection chosen = {.ops = request->ops,
                        .profiles = request->profiles,
                        .ids = ids.values,
                        .id_count = ids.count};
    const qx_names types = {qx_type_names.names + 1, qx_type_names.count - 1}; // all but "absent"
    for (size_t i = 0; argument_nth(given, "--type", i) != NULL; i++) {
        const char *name = argument_nth(given, "--type", i);
        if (qx_value_named(&types, name) < 0) {
            fail_unknown("type", name, &types);
        }
        chosen.types |= QX_ONLY(qx_value_named(&qx_type_names, name));
    }
    return chosen;
}

static void add_model(const arguments *given, case_source *source)
{
    if (source->file_count != 0) {
        fail("--model gives the cases; give it or files, not both");
    }
    model_file *model = load_model(given, argument_text(given, "--model"));
    problem trouble;
    const char *lacking = lacking_operators(model, given->memory);
    or_fail(check_quantized(model, lacking, &trouble) && check_modest_tensors(model, &trouble),
            &trouble);
    for (size_t i = 0; i < model->graph.node_count; i++) {
        if (only_measures(model->graph.nodes[i].profile)) {
            fail("--profile %s has no vectors: no runtime computes it",
                 qx_profile_name(model->graph.nodes[i].profile));
        }
    }
    source->model = model;
    source->either_release = ref_profile_in_use() == NULL;
    const char *asked = NULL;
    for (size_t i = 0; (asked = argument_nth(given, "--profile", i)) != NULL; i++) {
        source->either_release &= strstr(asked, qx_profile_name(QX_MODEL_PROFILE)) == NULL;
    }
    source->samples = argument_given(given, "--input")
                          ? read_samples(given, model, !keeps_state(&model->graph))
                          : seeded_samples(&model->graph, source->request.seed, given->memory);
    if (!argument_given(given, "--suite")) {
        source->request.suite = GEN_SMOKE;
    }
    if (lacking != NULL) {
        print_as_text(stderr, arena_print(given->memory,
                                          "qx: note: %s has operators that qx doesn't support: %s. "
                                          "The layers after them get only generated inputs",
                                          model->path, lacking));
        fputc('\n', stderr);
    }
}

// Generated cases are those of the file's parent, unless --profile chooses among its relatives.
static void choose_parent(const ref_profile *own, case_source *source)
{
    for (qx_profile profile = 0; profile < QX_PROFILE_COUNT; profile++) {
        if ((source->chosen.profiles & QX_BIT(profile)) != 0) {
            check_profile_suits_file(profile);
        }
    }
    for (qx_op op = 0; source->chosen.profiles == 0 && op < QX_OP_COUNT; op++) {
        source->request.profiles |= QX_BIT(qx_defining_profile(op, own->parent));
    }
}

case_source case_source_of(const arguments *given, gen_suite default_suite)
{
    if (given->operand_count != 0 &&
        (argument_given(given, "--suite") || argument_given(given, "--seed"))) {
        fail("--suite and --seed choose generated cases; give them or files, not both");
    }
    gen_request request = argument_suite(given);
    if (!argument_given(given, "--suite")) {
        request.suite = default_suite;
    }
    case_source source = {.files = given->operands,
                          .file_count = given->operand_count,
                          .request = request,
                          .chosen = selection_of(given, &request)};
    require_with(given, "--input", "--model");
    require_with(given, "--input-type", "--input");
    if (argument_given(given, "--model")) {
        add_model(given, &source);
    } else if (ref_profile_in_use() != NULL) {
        choose_parent(ref_profile_in_use(), &source);
    }
    return source;
}

typedef struct filter {
    const selection *chosen;
    case_sink sink;
    void *user;
    bool stopped;
    bool noted;
    size_t covered; // cases of a file whose profile the profile file stands for
    size_t uncovered;
} filter;

static bool pass_if_chosen(void *user, const vector_case *vector)
{
    filter *through = user;
    through->stopped =
        selection_takes(through->chosen, vector) && !through->sink(through->user, vector);
    return !through->stopped;
}

static bool pass_stored(void *user, const vector_case *stored)
{
    filter *through = user;
    const ref_profile *own = ref_profile_in_use();
    if (own == NULL && !through->noted && case_own_digest(stored) != 0) {
        through->noted = true;
        fputs("qx: note: these cases hold the values of a profile file. They stand, but shrinking "
              "and explaining a failure need its --profile-file\n",
              stderr);
    }
    if (selection_takes(through->chosen, stored) && case_is_outdated(stored)) {
        const vector_case skipped = {.id = stored->id,
                                     .unknown =
                                         "it expects the refusal of a call that is now defined",
                                     .outdated = true};
        through->stopped = !through->sink(through->user, &skipped);
        return !through->stopped;
    }
    if (own == NULL || stored->unknown != NULL || !selection_takes(through->chosen, stored)) {
        return pass_if_chosen(user, stored);
    }
    if (ref_profile_stands_for(own, stored->call.profile)) {
        through->covered++;
    } else {
        through->uncovered++;
    }
    arena memory = {0};
    const vector_case vector = case_under_profile_file(stored, &memory);
    const bool wanted = pass_if_chosen(user, &vector);
    arena_clear(&memory);
    return wanted;
}

void read_cases(const case_source *source, case_sink sink, void *user, const char **file)
{
    filter through = {.chosen = &source->chosen, .sink = sink, .user = user};
    if (source->model != NULL) {
        layer_cases(&source->model->graph, &source->samples, &source->request, pass_if_chosen,
                    &through);
    } else if (source->file_count == 0) {
        gen_cases(&source->request, pass_if_chosen, &through);
    }
    for (size_t i = 0; i < source->file_count && !through.stopped; i++) {
        if (file != NULL) {
            *file = source->files[i];
        }
        problem trouble;
        if (!jsonl_read_file(source->files[i], pass_stored, &through, &trouble)) {
            fail("%s", trouble.text);
        }
    }
    report_uncovered_cases(through.covered, through.uncovered);
}
