casemate_test(api SOURCES batch_test.cpp cipher_test.cpp context_test.cpp gpu_test.cpp
  USES casemate_api)

add_test(NAME Api.ExportsExactlyItsHeaders
  COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DLIBRARY=$<TARGET_FILE:casemate_api>
          -DHEADERS=${PROJECT_SOURCE_DIR}/include/casemate
          -P ${CMAKE_CURRENT_SOURCE_DIR}/exports.cmake)

add_test(NAME Api.ExampleRunsAgainstAnInstallation
  COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR} -DCC=${CMAKE_C_COMPILER}
          -DLIBDIR=${CMAKE_INSTALL_LIBDIR} -DEXAMPLE=${PROJECT_SOURCE_DIR}/examples/round_trip.c
          -DPREFIX=${CMAKE_CURRENT_BINARY_DIR}/prefix
          -P ${CMAKE_CURRENT_SOURCE_DIR}/example.cmake)
