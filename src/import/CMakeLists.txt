stint_folder(import stint_model absl::strings simdjson::simdjson PkgConfig::xxhash PkgConfig::zstd ZLIB::ZLIB)
