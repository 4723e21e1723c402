# The library defines each function that its headers declare, and no other symbol.
file(GLOB headers ${HEADERS}/*.h)
foreach(header ${headers})
  file(READ ${header} text)
  string(REGEX MATCHALL "\nCASEMATE_API [^(]+" declarations "${text}")
  list(APPEND declared ${declarations})
endforeach()
list(TRANSFORM declared REPLACE ".*[ \n]" "")
list(SORT declared)

execute_process(COMMAND ${NM} --dynamic --defined-only --format=just-symbols ${LIBRARY}
  OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[^\n]+" exported "${symbols}")
list(SORT exported)

if(NOT declared OR NOT exported STREQUAL declared)
  message(FATAL_ERROR "Declared: ${declared}\nExported: ${exported}")
endif()
