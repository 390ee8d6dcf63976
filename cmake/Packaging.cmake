# The docs, and the packages that `cpack` makes.
file(GLOB top_pages CONFIGURE_DEPENDS *.md)
install(FILES ${top_pages} DESTINATION share/doc/stint)
install(DIRECTORY docs examples DESTINATION share/doc/stint)

# The notices of the libraries that are compiled into the command, from the packages it was built with.
foreach(package libabsl-dev libcli11-dev libfmt-dev libiberty-dev libprotozero-dev libsimdjson-dev
                libxxhash-dev rapidjson-dev)
  file(REAL_PATH /usr/share/doc/${package}/copyright notice)
  install(FILES ${notice} DESTINATION share/doc/stint/licenses RENAME ${package} OPTIONAL)
endforeach()

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_FILE_NAME stint-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "stint developers" CACHE STRING "The maintainer that the .deb names")
set(CPACK_PACKAGE_DESCRIPTION "\
stint counts every call of a C or C++ program, times its functions and follows its heap,
in one run and into one file. It also reads the traces of other tools, and writes what
their viewers open.")
set(CPACK_STRIP_FILES bin/stint)
set(CPACK_SOURCE_GENERATOR "")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "g++ | clang")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, libc6-dbg")
include(CPack)
