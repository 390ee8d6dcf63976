# Makes OUTPUT.o, the runtime for static programs, from OBJECTS, and OUTPUT.flags, which `stint cc`
# links it with. Whatever the library PRELOADED hides by being loaded first, --wrap diverts here.
cmake_minimum_required(VERSION 3.22)

function(run)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "[^\n]+" lines "${output}")
  set(lines ${lines} PARENT_SCOPE)
endfunction()
set(list_names ${NM} --defined-only --extern-only --format=just-symbols)

run(${list_names} --dynamic ${PRELOADED})
set(wrapped ${lines})
# The rest are the stub's entry points, and what has no use without shared libraries.
list(FILTER wrapped EXCLUDE REGEX "^(stint_|__asan_|dlclose$|getaddrinfo_a$)")

list(JOIN wrapped "," names)
run(${CC} -c -DWRAPPED=${names} ${CMAKE_CURRENT_LIST_DIR}/real_symbols.S -o real_symbols.o)
# Without groups, no template in the runtime can be replaced by the program's hooked copy.
run(${LD} -r --force-group-allocation -T ${CMAKE_CURRENT_LIST_DIR}/static.ld
    ${OBJECTS} real_symbols.o -o whole_runtime.o)

# The runtime's own memcpy and the like must not meet the program's either.
run(${list_names} whole_runtime.o)
foreach(name IN LISTS lines)
  if(name IN_LIST wrapped)
    # Weak, as the program may wrap the same function itself.
    list(APPEND edits --redefine-sym=${name}=__wrap_${name} --weaken-symbol=__wrap_${name})
  elseif(NOT name MATCHES "^stint_")
    list(APPEND edits --redefine-sym=${name}=stint.${name})
  endif()
endforeach()
run(${OBJCOPY} ${edits} whole_runtime.o ${OUTPUT}.o)

list(TRANSFORM wrapped PREPEND "-Wl,--wrap=")
list(JOIN wrapped "\n" flags)
file(WRITE ${OUTPUT}.flags "${flags}\n")
