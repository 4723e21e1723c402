# Installs the library, then builds and runs the example as a user would.
function(run)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
  set(output ${output} PARENT_SCOPE)
endfunction()

file(REMOVE_RECURSE ${PREFIX})
run(${CMAKE_COMMAND} --install ${BUILD} --component library --prefix ${PREFIX})
run(${CC} ${EXAMPLE} -I${PREFIX}/include -L${PREFIX}/${LIBDIR} -Wl,-rpath,${PREFIX}/${LIBDIR}
    -lcasemate -o ${PREFIX}/round_trip)
run(${CMAKE_COMMAND} -E env CASEMATE_HOME=${PREFIX}/home ${PREFIX}/round_trip)
if(NOT output MATCHES "opened: Attack at dawn.\nrefused: the tag [^\n]+\ncopied: Attack at dawn.")
  message(FATAL_ERROR "The example printed:\n${output}")
endif()
