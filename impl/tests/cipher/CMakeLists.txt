casemate_test(cipher SOURCES calls_test.cpp modes_test.cpp USES casemate_cipher OpenSSL::Crypto)
