stint_folder(analysis stint_model)
