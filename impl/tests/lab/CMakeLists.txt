casemate_test(lab SOURCES variants_test.cpp USES casemate_lab OpenSSL::Crypto)
