# What other projects build against: the CMake package and the pkg-config file.
include(CMakePackageConfigHelpers)

# The flags for sleds, here and in `stint cc`. Both compilers place these hooks after inlining.
# -fprofile is -pg without gmon.out; through -Xclang the driver does not link XRay's own runtime.
set(gcc_hooks "-fprofile -mfentry -minstrument-return=call")
set(clang_hooks "-Xclang -fxray-instrument -Xclang -fxray-instruction-threshold=1 -falign-functions=16")
# Where there can be no sleds, the compilers call hooks of their own.
set(gcc_plain_hooks -finstrument-functions)
set(clang_plain_hooks -finstrument-functions-after-inlining)
if(NOT STINT_CPU STREQUAL x86_64)
  set(gcc_hooks ${gcc_plain_hooks})
  set(clang_hooks ${clang_plain_hooks})
endif()

set(exports ${PROJECT_BINARY_DIR}/lib)
configure_file(cmake/stint.pc.in ${exports}/pkgconfig/stint.pc @ONLY)
configure_file(cmake/stintConfig.cmake.in ${exports}/cmake/stint/stintConfig.cmake @ONLY)
write_basic_package_version_file(${exports}/cmake/stint/stintConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion)
install(DIRECTORY ${exports}/cmake ${exports}/pkgconfig DESTINATION lib)

include(${exports}/cmake/stint/stintConfig.cmake)
# Only a custom target makes a dependent's compilations wait for the assembler.
add_custom_target(stint_build_parts)
add_dependencies(stint_build_parts stint_assembler stint_start_object stint_stub)
add_dependencies(stint::scopes stint_build_parts)
