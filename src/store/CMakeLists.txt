stint_folder(store stint_model stint_symbols PkgConfig::xxhash PkgConfig::zstd)
