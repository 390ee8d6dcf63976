stint_folder(model stint_support absl::flat_hash_map PkgConfig::xxhash Threads::Threads)
