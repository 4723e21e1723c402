casemate_test(adapter SOURCES buffer_test.cpp options_test.cpp USES casemate_adapter)

# test_skeleton.py compiles these as a vendor would. This is for the linter.
if(NOT CASEMATE_SANITIZE)
  set(skeleton ${PROJECT_SOURCE_DIR}/../conformance/src/casemate_conformance/skeleton)
  add_library(casemate_skeleton OBJECT openssl_hooks.c relay_hooks.c ${skeleton}/adapter.c
              ${skeleton}/hash.c ${skeleton}/hooks.c ${skeleton}/line.c)
  target_include_directories(casemate_skeleton PRIVATE ${skeleton})
  target_link_libraries(casemate_skeleton PRIVATE OpenSSL::Crypto)
endif()
