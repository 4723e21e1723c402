casemate_test(platform SOURCES backends_test.cpp cpu_lanes_test.cpp parallel_test.cpp
  USES casemate_platform)
