casemate_test(adapter SOURCES buffer_test.cpp options_test.cpp USES casemate_adapter)
