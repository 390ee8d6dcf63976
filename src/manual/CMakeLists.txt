# The manual pages and the completion are written at build time by a program that is not installed.
if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  return()
endif()

add_executable(stint_manual completion.cpp main.cpp man_page.cpp option_names.cpp)
target_link_libraries(stint_manual PRIVATE absl::strings stint_cli)

set(share ${PROJECT_BINARY_DIR}/share)
add_custom_command(OUTPUT ${share}/man/man1/stint.1
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${share}
  COMMAND stint_manual ${share}
  DEPENDS stint_manual
  COMMENT "Writing the manual pages and the completion"
)
add_custom_target(stint_manual_pages ALL DEPENDS ${share}/man/man1/stint.1)
install(DIRECTORY ${share}/ DESTINATION share)
