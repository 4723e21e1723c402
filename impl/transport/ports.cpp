#include "transport/device_port.hpp"
#include "transport/driver_port.hpp"

namespace casemate::transport {

Answer answered(wire::Buffer message) {
  return [message = std::move(message)] { return message; };
}

DevicePort::~DevicePort() = default;
Connection::~Connection() = default;
DriverPort::~DriverPort() = default;

}  // namespace casemate::transport
