casemate_test(device SOURCES identity_test.cpp USES casemate_device)
