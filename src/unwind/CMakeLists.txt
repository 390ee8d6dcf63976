# The same objects go into the runtime and the tool, so they are built for the stricter of the two:
# no vector registers, and no call that the compiler might add (memcpy, stack checks, sanitizers).
add_library(stint_unwind OBJECT eh_frame.cpp frame_program.cpp)
target_include_directories(stint_unwind PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_compile_options(stint_unwind PRIVATE
  -O2 -mgeneral-regs-only -fno-exceptions -fno-rtti -fno-builtin -fno-stack-protector
  -fno-sanitize=all
)
set_target_properties(stint_unwind PROPERTIES
  POSITION_INDEPENDENT_CODE ON
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON
)
