stint_folder(record stint_store)
