add_executable(casemate_example round_trip.c)
set_target_properties(casemate_example PROPERTIES
  OUTPUT_NAME round_trip C_STANDARD 99 C_EXTENSIONS OFF)
target_compile_options(casemate_example PRIVATE -Wpedantic)
target_link_libraries(casemate_example PRIVATE casemate_api)
