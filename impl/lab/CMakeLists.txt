casemate_part(lab SOURCES subject.cpp variants.cpp USES casemate_cipher)
casemate_kernels_for(casemate_lab kernels.hip)
