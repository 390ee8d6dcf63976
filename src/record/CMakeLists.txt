stint_folder(record stint_analysis stint_store)
target_compile_definitions(stint_record PRIVATE
  STINT_GCC_HOOKS="${gcc_hooks}" STINT_CLANG_HOOKS="${clang_hooks}")
