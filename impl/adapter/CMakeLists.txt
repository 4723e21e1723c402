find_package(nlohmann_json 3.11 REQUIRED)

casemate_part(adapter
  SOURCES batch.cpp buffer.cpp cipher_profile.cpp device_geometry.cpp device_profile.cpp
          device_restart.cpp inspection.cpp options.cpp request.cpp runtime_link.cpp
          runtime_profile.cpp server.cpp
  USES casemate_cipher casemate_device_log casemate_lab casemate_modules casemate_runtime
       nlohmann_json::nlohmann_json OpenSSL::Crypto)

add_executable(casemate-adapter main.cpp)
target_link_libraries(casemate-adapter PRIVATE casemate_adapter)

# The JSON library is slow to optimise fully. -O1 compiles almost as fast as -O0, which would spend
# a third of the suite's time.
target_compile_options(casemate_adapter PRIVATE -O1)
target_compile_options(casemate-adapter PRIVATE -O1)
