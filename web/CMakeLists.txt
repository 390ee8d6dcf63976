# The page is bundled from a copy in the build folder, so that the checkout stays untouched.
find_program(NODE_PROGRAM NAMES node nodejs REQUIRED)
find_program(NPM_PROGRAM npm REQUIRED)
set(from ${CMAKE_CURRENT_SOURCE_DIR})

configure_file(package.json . COPYONLY NO_SOURCE_PERMISSIONS)
configure_file(package-lock.json . COPYONLY NO_SOURCE_PERMISSIONS)
add_custom_command(OUTPUT packages.stamp
  COMMAND ${NPM_PROGRAM} ci --omit=dev --ignore-scripts --prefer-offline --no-audit --no-fund
          --no-update-notifier --loglevel=error
  COMMAND ${CMAKE_COMMAND} -E touch packages.stamp
  DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/package-lock.json
  COMMENT "Installing the page's npm packages"
  VERBATIM)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${from} src/*)
set(copies "")
foreach(file bundle.js tsconfig.json ${sources})
  set(copy ${CMAKE_CURRENT_BINARY_DIR}/${file})
  add_custom_command(OUTPUT ${copy}
    COMMAND ${CMAKE_COMMAND} -E copy ${from}/${file} ${copy}
    DEPENDS ${from}/${file}
    VERBATIM)
  list(APPEND copies ${copy})
endforeach()

add_custom_command(OUTPUT page.cpp notices.txt
  COMMAND ${NODE_PROGRAM} bundle.js
  DEPENDS packages.stamp ${copies}
  COMMENT "Bundling the page"
  VERBATIM)
add_library(stint_page STATIC page.cpp)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/notices.txt
        DESTINATION share/doc/stint/licenses RENAME html-page)
