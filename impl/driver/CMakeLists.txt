casemate_part(driver SOURCES driver.cpp free_list.cpp USES casemate_transport)
