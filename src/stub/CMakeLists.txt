# What `stint cc` links into users' programs: C code in all but syntax, with no C++ library.
add_library(stint_stub STATIC module.cpp)
if(STINT_CPU STREQUAL x86_64)
  target_sources(stint_stub PRIVATE trampoline.S)
endif()
add_library(stint_start OBJECT start.cpp)
foreach(target stint_stub stint_start)
  stint_guest(${target})
endforeach()
set_target_properties(stint_stub PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${STINT_LIB_DIR})

add_custom_command(OUTPUT ${STINT_LIB_DIR}/start.o
  COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_OBJECTS:stint_start> ${STINT_LIB_DIR}/start.o
  DEPENDS stint_start $<TARGET_OBJECTS:stint_start>)
add_custom_target(stint_start_object ALL DEPENDS ${STINT_LIB_DIR}/start.o)
configure_file(${PROJECT_SOURCE_DIR}/include/stint.h ${PROJECT_BINARY_DIR}/include/stint.h COPYONLY)
configure_file(sled_tables.ld ${STINT_LIB_DIR}/sled_tables.ld COPYONLY)

install(TARGETS stint_stub DESTINATION lib/stint)
install(FILES ${STINT_LIB_DIR}/start.o sled_tables.ld DESTINATION lib/stint)
install(FILES ${PROJECT_SOURCE_DIR}/include/stint.h DESTINATION include)

add_executable(calibration_probe calibration_probe.c)
stint_guest(calibration_probe)
target_link_libraries(calibration_probe PRIVATE stint_stub)
set_target_properties(calibration_probe PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${STINT_LIB_DIR})
install(TARGETS calibration_probe DESTINATION lib/stint)
