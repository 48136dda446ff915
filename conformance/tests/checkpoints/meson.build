criterion_tests += {
  'checkpoints': files('../command.c', 'commands.c', 'made_files.c', 'npz.c', 'safetensors.c', 'shards.c'),
}
topic_deps += {'checkpoints': [conformance_dep, archive_deps]}
