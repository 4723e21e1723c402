casemate_part(transport SOURCES ports.cpp USES casemate_wire)
