include(../cmake/compiler.cmake)

casemate_part(platform
  SOURCES backends.cpp cpu_faults.cpp cpu_fiber.cpp cpu_gpu.cpp cpu_lanes.cpp cpu_mapper.cpp
          cpu_module.cpp cpu_scan.cpp free_list.cpp host_pages.cpp image.cpp mapper.cpp
          memory_file.cpp module.cpp parallel.cpp process.cpp spin.cpp
  USES casemate_signatures Threads::Threads ${CMAKE_DL_LIBS})
if(casemate_gpu_command)
  target_sources(casemate_platform PRIVATE
    vendor.cpp vendor_gpu.cpp vendor_mapper.cpp vendor_module.cpp)
  target_link_libraries(casemate_platform PRIVATE casemate_vendor)
endif()
# Most of the CPU's cipher time goes here, and below -O3 its vectors do not stay in registers.
set_source_files_properties(cpu_scan.cpp PROPERTIES COMPILE_OPTIONS -O3)
# Its stacks have no shadow stacks, so the library must not claim that it can run with those.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  set_source_files_properties(cpu_fiber.cpp PROPERTIES COMPILE_OPTIONS -fcf-protection=none)
endif()
