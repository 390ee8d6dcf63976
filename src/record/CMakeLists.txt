stint_folder(record stint_store)
target_compile_definitions(stint_record PRIVATE
  STINT_GCC_HOOKS="${gcc_hooks}" STINT_CLANG_HOOKS="${clang_hooks}"
  STINT_GCC_PLAIN_HOOKS="${gcc_plain_hooks}" STINT_CLANG_PLAIN_HOOKS="${clang_plain_hooks}")

add_executable(stint_witness witness.c)
stint_guest(stint_witness)
set_target_properties(stint_witness PROPERTIES
  OUTPUT_NAME signal-witness RUNTIME_OUTPUT_DIRECTORY ${STINT_LIB_DIR})
install(TARGETS stint_witness DESTINATION lib/stint)
