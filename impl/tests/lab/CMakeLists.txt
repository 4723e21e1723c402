casemate_test(lab SOURCES measurements_test.cpp statistics_test.cpp variants_test.cpp
  USES casemate_leak OpenSSL::Crypto)
