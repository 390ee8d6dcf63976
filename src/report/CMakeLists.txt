stint_folder(report stint_analysis absl::strings)
