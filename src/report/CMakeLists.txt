stint_folder(report stint_analysis stint_page absl::strings)
