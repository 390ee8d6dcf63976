file(GLOB sources CONFIGURE_DEPENDS *.cpp timeline/*.cpp ${STINT_CPU}/*.cpp ${STINT_CPU}/*.S)
add_library(stint_runtime_objects OBJECT ${sources})
stint_guest(stint_runtime_objects)
target_compile_options(stint_runtime_objects PUBLIC -ftls-model=initial-exec -fno-plt -fno-builtin)
if(STINT_CPU STREQUAL x86_64)
  # Sleds call hooks while arguments and results are in vector registers, so those are never used.
  target_compile_options(stint_runtime_objects PUBLIC -mgeneral-regs-only -fcf-protection=none
    $<$<CXX_COMPILER_ID:Clang>:-mx87>) # Or it cannot read the C++ library's headers.
endif()

# stint_preload_library(NAME [SOURCE...]) builds lib/stint/libNAME.so from the runtime and SOURCEs.
function(stint_preload_library name)
  add_library(${name} MODULE linking/deep_binding.cpp linking/preloaded.cpp ${ARGN})
  stint_guest(${name})
  target_link_libraries(${name} PRIVATE stint_runtime_objects stint_unwind)
  # initfirst: the runtime is ready before any other library's constructor starts a thread.
  target_link_options(${name} PRIVATE -fno-sanitize=all -Wl,-z,initfirst,-z,now,-z,nodelete,-z,defs
    -Wl,--version-script=${PROJECT_SOURCE_DIR}/src/runtime/exports.map)
  set_target_properties(${name} PROPERTIES
    LINKER_LANGUAGE C
    LIBRARY_OUTPUT_DIRECTORY ${STINT_LIB_DIR}
  )
  install(TARGETS ${name} DESTINATION lib/stint)
endfunction()

stint_preload_library(stint_runtime)
# Only programs that are run with --heap pay for the allocator's wrappers.
file(GLOB heap_sources CONFIGURE_DEPENDS heap/*.cpp)
stint_preload_library(stint_heap ${heap_sources})

if(NOT STINT_BUILD_TOOL)
  return() # Only `stint cc` links the runtime into static programs.
endif()
add_library(stint_static_linking OBJECT linking/static.cpp)
stint_guest(stint_static_linking)
target_link_libraries(stint_static_linking PRIVATE stint_runtime_objects)
execute_process(COMMAND ${CMAKE_C_COMPILER} -print-prog-name=ld.bfd
  OUTPUT_VARIABLE gnu_ld OUTPUT_STRIP_TRAILING_WHITESPACE)
set(objects $<TARGET_OBJECTS:stint_runtime_objects> $<TARGET_OBJECTS:stint_unwind>
            $<TARGET_OBJECTS:stint_static_linking>)
set(static_runtime ${STINT_LIB_DIR}/static_runtime)
add_custom_command(OUTPUT ${static_runtime}.o ${static_runtime}.flags
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${static_runtime} "-DOBJECTS=${objects}"
          -DPRELOADED=$<TARGET_FILE:stint_runtime> -DCC=${CMAKE_C_COMPILER} -DLD=${gnu_ld}
          -DNM=${CMAKE_NM} -DOBJCOPY=${CMAKE_OBJCOPY}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/linking/static.cmake
  DEPENDS stint_runtime stint_static_linking ${objects}
          linking/static.cmake linking/static.ld linking/real_symbols.S
  VERBATIM)
add_custom_target(stint_static_runtime DEPENDS ${static_runtime}.o)
install(FILES ${static_runtime}.o ${static_runtime}.flags DESTINATION lib/stint)
