casemate_part(kernels SOURCES catalog.cpp compiled/banked_1x1.cpp USES casemate_platform)
foreach(source banked_32x4 banked_32x2 banked_64x1 sliced common)
  casemate_kernels_for(casemate_kernels compiled/${source}.hip)
endforeach()
