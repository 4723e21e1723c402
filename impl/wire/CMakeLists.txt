casemate_part(wire
  SOURCES bytes.cpp certificate.cpp crypto.cpp keys.cpp message.cpp
  USES casemate_platform OpenSSL::Crypto)
