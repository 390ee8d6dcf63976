stint_folder(symbols stint_model stint_unwind absl::strings PkgConfig::libdw ZLIB::ZLIB ${iberty_LIBRARY} Threads::Threads
             ${CMAKE_DL_LIBS})
