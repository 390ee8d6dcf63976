stint_folder(store stint_model stint_symbols PkgConfig::xxhash PkgConfig::zstd)
target_compile_options(stint_store PRIVATE -fopenmp-simd)
