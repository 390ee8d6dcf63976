cmake_minimum_required(VERSION 3.22)
project(stint VERSION 0.1.0 LANGUAGES C CXX ASM
        DESCRIPTION "Profiler for C and C++ with exact call counts at near-native speed")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(STINT_BUILD_TOOL "Build the stint command, and not only the runtime" ${PROJECT_IS_TOP_LEVEL})

include(cmake/Conventions.cmake)

# In dependency order: a folder uses only those above it.
add_subdirectory(src/unwind)
add_subdirectory(src/stub)
add_subdirectory(src/assembler)
add_subdirectory(src/runtime)
include(cmake/Exports.cmake)
if(NOT STINT_BUILD_TOOL)
  return() # So far, nothing but a compiler was needed.
endif()

option(STINT_UNITY "Compile each library of the tool as one file: a faster full build" ON)
set(CMAKE_UNITY_BUILD ${STINT_UNITY})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

include(cmake/Dependencies.cmake)
add_subdirectory(src/support)
add_subdirectory(src/model)
add_subdirectory(src/symbols)
add_subdirectory(src/store)
add_subdirectory(src/import)
add_subdirectory(src/analysis)
add_subdirectory(src/record)
add_subdirectory(src/export)
add_subdirectory(web)
add_subdirectory(src/report)
add_subdirectory(src/cli)
add_subdirectory(src/manual)

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Packaging.cmake)
  option(BUILD_TESTING "Build the tests" ON)
  if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(tests)
  endif()
endif()
