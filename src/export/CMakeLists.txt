stint_folder(export stint_analysis ZLIB::ZLIB)
