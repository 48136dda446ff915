# A second copy of the library, for tests only, whose avx512 back end runs wherever AVX2 does.
# Whatever depends on simde_conformance_dep is left out if it can't be built.
simde_conformance_dep = disabler()

simde_feature = get_option('simde').require(
  is_variable('avx512_sources'), error_message: 'this build has no AVX-512 back end',
)
if not simde_feature.allowed() or not cc.has_header('simde/x86/avx512.h', required: simde_feature)
  subdir_done()
endif

simde_library = static_library(
  'qexact-simde', avx512_sources,
  objects: libqexact.extract_objects(library_sources),
  include_directories: library_includes,
  link_whole: [core_library, backends_below_avx512],
  c_args: [
    '-mavx2', '-mfma', '-mf16c', '-Wno-psabi',
    '-fwrapv', # SIMDe adds signed lanes with +, where the instructions wrap
    '-include', meson.current_source_dir() / 'avx512_on_avx2.h',
  ],
  # One copy of each specialized function compiles many times faster.
  override_options: ['optimization=s'],
)

simde_conformance_dep = declare_dependency(link_with: simde_library, dependencies: runner_dep)
