file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/(main|huge_pages)\\.cpp$")
add_library(stint_cli STATIC ${sources})
target_compile_definitions(stint_cli PUBLIC STINT_VERSION="${PROJECT_VERSION}")
target_link_libraries(stint_cli PUBLIC
  CLI11::CLI11
  stint_export
  stint_import
  stint_model
  stint_record
  stint_report
  stint_store
)

add_executable(stint main.cpp $<$<NOT:$<BOOL:${STINT_SANITIZE}>>:huge_pages.cpp>)
set_target_properties(stint PROPERTIES UNITY_BUILD OFF) # Inlined, its operator delete draws warnings.
target_link_libraries(stint PRIVATE stint_cli)
set_target_properties(stint PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${STINT_BIN_DIR})
add_dependencies(stint calibration_probe stint_assembler stint_heap stint_runtime stint_start_object
  stint_static_runtime stint_witness)
install(TARGETS stint DESTINATION bin)
