file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(stint ${sources})
target_compile_definitions(stint PRIVATE STINT_VERSION="${PROJECT_VERSION}")
target_link_libraries(stint PRIVATE
  CLI11::CLI11
  stint_model
)
set_target_properties(stint PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${STINT_BIN_DIR})
install(TARGETS stint DESTINATION bin)
