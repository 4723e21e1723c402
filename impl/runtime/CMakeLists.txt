casemate_part(runtime
  SOURCES attestation.cpp channel.cpp context.cpp transfer.cpp
  USES casemate_transport)
