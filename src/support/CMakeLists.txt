stint_folder(support absl::strings fmt::fmt PkgConfig::utf8proc)
