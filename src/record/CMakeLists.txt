stint_folder(record stint_store)
target_compile_definitions(stint_record PRIVATE
  STINT_GCC_HOOKS="${gcc_hooks}" STINT_CLANG_HOOKS="${clang_hooks}"
  STINT_GCC_PLAIN_HOOKS="${gcc_plain_hooks}" STINT_CLANG_PLAIN_HOOKS="${clang_plain_hooks}")
