set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Wshadow)

set(STINT_CPU ${CMAKE_SYSTEM_PROCESSOR})
if(NOT STINT_CPU MATCHES "^(x86_64|aarch64)$")
  message(FATAL_ERROR "stint runs on x86-64 and aarch64, not on ${STINT_CPU}")
endif()

option(STINT_WERROR "Treat warnings as errors" OFF)
if(STINT_WERROR)
  add_compile_options(-Werror)
endif()

# Only what links to stint_sanitizers is checked: never the runtime, which lives in other programs.
option(STINT_SANITIZE "Build the tool with clang's AddressSanitizer and UBSan" OFF)
add_library(stint_sanitizers INTERFACE)
if(STINT_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_compile_options(stint_sanitizers INTERFACE ${sanitizers} -O0 -g1 -UNDEBUG
    -fsanitize-ignorelist=${CMAKE_CURRENT_LIST_DIR}/unsanitized.txt)
  target_compile_definitions(stint_sanitizers INTERFACE _GLIBCXX_ASSERTIONS)
  # Relocating the checks' tables would take most of a short command's time.
  target_link_options(stint_sanitizers INTERFACE ${sanitizers} -no-pie)
endif()

# The build tree has the layout of an installation, so its stint runs in place.
set(STINT_BIN_DIR ${PROJECT_BINARY_DIR}/bin)
set(STINT_LIB_DIR ${PROJECT_BINARY_DIR}/lib/stint)

# stint_folder(NAME [DEPENDENCY...]) builds the current folder as the library stint_NAME.
function(stint_folder name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(stint_${name} STATIC ${sources})
  target_include_directories(stint_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(stint_${name} PUBLIC stint_sanitizers ${ARGN})
endfunction()

# stint_guest(TARGET) is for code that runs inside users' programs, and needs only libc.
function(stint_guest target)
  target_include_directories(${target} PRIVATE
    ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
  target_compile_options(${target} PRIVATE
    -O2 -U_FORTIFY_SOURCE -fno-stack-protector -fno-sanitize=all -fno-lto
    "$<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions;-fno-rtti;-fno-threadsafe-statics>")
  # CMake names the C++ library, and not every compiler drops it unasked.
  target_link_options(${target} PRIVATE -Wl,--as-needed)
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON
    CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON)
endfunction()
