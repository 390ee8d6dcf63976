stint_folder(analysis stint_model absl::btree absl::strings)
