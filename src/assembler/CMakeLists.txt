add_executable(stint_assembler main.cpp real_assembler.cpp sleds.cpp)
target_include_directories(stint_assembler PRIVATE ${PROJECT_SOURCE_DIR}/src)
set_target_properties(stint_assembler PROPERTIES
  OUTPUT_NAME as
  RUNTIME_OUTPUT_DIRECTORY ${STINT_LIB_DIR}/gcc
)
install(TARGETS stint_assembler DESTINATION lib/stint/gcc)
