stint_folder(support fmt::fmt)
