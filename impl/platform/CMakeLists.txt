casemate_part(platform SOURCES backends.cpp cpu_gpu.cpp cpu_lanes.cpp parallel.cpp
  USES Threads::Threads)
if(casemate_gpu_command)
  target_sources(casemate_platform PRIVATE vendor_gpu.cpp)
  target_link_libraries(casemate_platform PRIVATE casemate_vendor)
endif()
