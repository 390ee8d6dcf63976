find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

# stint_unit_tests(FOLDER [LIBRARY...]) builds unit/FOLDER/*.cpp as one test program.
function(stint_unit_tests folder)
  file(GLOB sources CONFIGURE_DEPENDS unit/${folder}/*.cpp)
  add_executable(${folder}_tests ${sources})
  target_include_directories(${folder}_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  # Optimising the test frameworks' templates would double the time that the build takes.
  target_compile_options(${folder}_tests PRIVATE -O0)
  target_link_libraries(${folder}_tests PRIVATE ${ARGN} GTest::gtest_main rapidcheck)
  add_test(NAME ${folder} COMMAND ${folder}_tests --gtest_brief=1)
  set_tests_properties(${folder} PROPERTIES ENVIRONMENT RC_PARAMS=seed=1)
endfunction()

stint_unit_tests(model stint_model)
stint_unit_tests(store stint_store)
stint_unit_tests(support stint_support)
stint_unit_tests(analysis stint_analysis)
stint_unit_tests(report stint_report)
stint_unit_tests(record stint_record)
stint_unit_tests(export stint_export stint_import)

# stint_fuzz_target(NAME [LIBRARY...]) is fuzz/NAME.cpp, which only scripts/fuzz builds.
function(stint_fuzz_target name)
  add_executable(${name}_fuzzer EXCLUDE_FROM_ALL fuzz/${name}.cpp)
  target_include_directories(${name}_fuzzer PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${name}_fuzzer PRIVATE ${ARGN} -fsanitize=fuzzer)
endfunction()

stint_fuzz_target(call_trace stint_import)
stint_fuzz_target(chattymalloc stint_import stint_analysis)
stint_fuzz_target(chrome stint_import)
stint_fuzz_target(coreprof stint_import)
stint_fuzz_target(folded stint_import)
stint_fuzz_target(profile_file stint_store)
stint_fuzz_target(timeline stint_store)

# The stint_unwind library refuses sanitizers, so this target compiles its sources again.
stint_fuzz_target(eh_frame)
target_sources(eh_frame_fuzzer PRIVATE ../src/unwind/eh_frame.cpp ../src/unwind/frame_program.cpp)
target_include_directories(eh_frame_fuzzer PRIVATE ${PROJECT_SOURCE_DIR}/src)
