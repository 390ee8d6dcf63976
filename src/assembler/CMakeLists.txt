if(NOT STINT_CPU STREQUAL x86_64)
  add_custom_target(stint_assembler) # There are no sleds to make.
  return()
endif()

add_executable(stint_assembler main.cpp real_assembler.cpp sleds.cpp)
target_include_directories(stint_assembler PRIVATE ${PROJECT_SOURCE_DIR}/src)
set_target_properties(stint_assembler PROPERTIES
  OUTPUT_NAME as
  RUNTIME_OUTPUT_DIRECTORY ${STINT_LIB_DIR}/gcc
)
install(TARGETS stint_assembler DESTINATION lib/stint/gcc)
