# Finds the profile, mistake or pattern behind wrong answers.
explain_uses = [runner_dep]

explain_library = static_library(
  'qexact-explain',
  files(
    'cuts.c',
    'describe.c',
    'diagnosis.c',
    'evidence.c',
    'experiments.c',
    'fit.c',
    'fit_experiments.c',
    'fit_operation.c',
    'fit_questions.c',
    'fit_search.c',
    'identity.c',
    'match_questions.c',
    'match_search.c',
    'match_wording.c',
    'matches.c',
    'patterns.c',
    'probe_calls.c',
    'probe_contest.c',
    'probe_faults.c',
    'probe_finish.c',
    'probe_hypotheses.c',
    'probe_model.c',
    'probe_moves.c',
    'probe_reads.c',
    'probe_rows.c',
    'probe_terms.c',
    'probe_weighted.c',
    'probes.c',
    'shrink.c',
    'traits.c',
    'wording.c',
  ),
  include_directories: 'include',
  dependencies: explain_uses,
)

explain_dep = declare_dependency(
  include_directories: 'include', link_with: explain_library, dependencies: explain_uses,
)
