casemate_part(lab SOURCES subject.cpp variants.cpp USES casemate_cipher)
casemate_kernels_for(casemate_lab kernels.hip)

add_library(casemate_leak STATIC
  correlation.cpp data.cpp exercise.cpp fixed_key.cpp rig.cpp statistics.cpp works.cpp)
target_link_libraries(casemate_leak PUBLIC casemate_lab PRIVATE OpenSSL::Crypto)

find_package(nlohmann_json 3.11 REQUIRED)
add_executable(casemate-lab main.cpp)
target_link_libraries(casemate-lab PRIVATE casemate_leak nlohmann_json::nlohmann_json)
# The JSON library is slow to optimise, and nothing in main.cpp is timed.
target_compile_options(casemate-lab PRIVATE -O0)
