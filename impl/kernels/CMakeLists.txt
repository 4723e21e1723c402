casemate_part(kernels SOURCES catalog.cpp USES casemate_platform)
casemate_kernels_for(casemate_kernels kernels.hip)
