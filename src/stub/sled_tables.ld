/* For GNU ld with --gc-sections. Left to define these symbols itself, it would keep every row of
 * the tables, and through them every function. It goes before any script of the user's. */
SECTIONS {
  stint_sleds : {
    HIDDEN(__start_stint_sleds = .);
    *(stint_sleds)
    HIDDEN(__stop_stint_sleds = .);
  }
  xray_instr_map : {
    HIDDEN(__start_xray_instr_map = .);
    *(xray_instr_map)
    HIDDEN(__stop_xray_instr_map = .);
  }
} INSERT AFTER .text;
