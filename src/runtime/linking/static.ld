/* Gathers the runtime's code, so that profiles can leave it out, and starts the runtime before any
 * of the program's constructors. */
SECTIONS {
  .stint_runtime : {
    HIDDEN(stint_code_begin = .);
    *(.text .text.*)
    HIDDEN(stint_code_end = .);
  }
  .preinit_array : { *(SORT_BY_INIT_PRIORITY(.init_array.*)) *(.init_array) }
}
