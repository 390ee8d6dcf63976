stint_folder(support fmt::fmt PkgConfig::utf8proc)
