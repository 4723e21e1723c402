casemate_part(cipher
  SOURCES aes.cpp checks.cpp gcm.cpp gcm_message.cpp keyed_kernels.cpp staging.cpp tables.cpp
  USES casemate_platform)
target_link_libraries(casemate_cipher PRIVATE casemate_kernels)
