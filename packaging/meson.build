subdir('single_file')
