cmake_minimum_required(VERSION 3.22)
project(consumer C)

if(STINT_GIT)
  include(FetchContent)
  FetchContent_Declare(stint GIT_REPOSITORY ${STINT_GIT} GIT_TAG main)
  FetchContent_MakeAvailable(stint)
else()
  find_package(stint 0.1 REQUIRED)
endif()

foreach(kind scopes functions)
  add_library(${kind}_library SHARED library.c)
  target_link_libraries(${kind}_library PRIVATE stint::${kind})
  add_executable(${kind} main.c)
  target_link_libraries(${kind} PRIVATE ${kind}_library stint::${kind})
endforeach()

add_executable(static main.c library.c)
target_link_options(static PRIVATE -static)
target_link_libraries(static PRIVATE stint::functions stint::static)

add_executable(collected main.c library.c unused.c)
target_compile_options(collected PRIVATE -ffunction-sections)
target_link_libraries(collected PRIVATE stint::functions stint::bfd_gc_sections)

# Only an archive asks for stint, and it uses none of the macros.
add_library(archive STATIC main.c library.c)
target_compile_definitions(archive PRIVATE STINT_DISABLE)
target_link_libraries(archive PRIVATE stint::functions)
file(CONFIGURE OUTPUT nothing.c CONTENT "int nothing;")
add_executable(archived ${PROJECT_BINARY_DIR}/nothing.c)
target_link_libraries(archived PRIVATE archive)
