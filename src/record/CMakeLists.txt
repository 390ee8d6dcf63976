stint_folder(record stint_analysis stint_store)
