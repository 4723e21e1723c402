casemate_test(wire SOURCES certificate_test.cpp crypto_test.cpp USES casemate_wire)
