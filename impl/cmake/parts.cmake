# A part can include only its own headers and those of the parts that it links: each exports a
# folder that holds nothing but a link to itself. So the rows of the design are checked by the
# compiler.

# casemate_expose(<target> <part>): the target and its users may include "<part>/...".
function(casemate_expose target part)
  set(view ${PROJECT_BINARY_DIR}/views/${part})
  file(MAKE_DIRECTORY ${view})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${part} ${view}/${part} SYMBOLIC)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${view}>)
endfunction()

# casemate_part(<part> SOURCES ... USES ...): the static library casemate_<part>.
function(casemate_part part)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
  add_library(casemate_${part} STATIC ${arg_SOURCES})
  casemate_expose(casemate_${part} ${part})
  target_link_libraries(casemate_${part} PUBLIC ${arg_USES})
endfunction()
