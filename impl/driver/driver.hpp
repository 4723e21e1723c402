// The honest driver. It picks channels, pages and addresses, relays messages and holds no key.
#pragma once

#include <condition_variable>
#include <mutex>

#include "driver/free_list.hpp"
#include "transport/driver_port.hpp"

namespace casemate::driver {

class Driver final : public transport::DriverPort {
 public:
  // Resets the device, and must be its only driver from then on.
  explicit Driver(transport::DevicePort& device);

  std::unique_ptr<transport::Connection> connect() override;

  // Protected pages that no context has.
  std::uint64_t free_pages();

 private:
  class Client;

  wire::Buffer manage(wire::View command);

  transport::DevicePort& device_;
  const wire::Geometry geometry_;

  std::mutex mutex_;  // guards these two and each client's books
  FreeList channels_;
  FreeList pages_;

  std::mutex host_mutex_;
  std::condition_variable host_returned_;
  FreeList host_;
};

}  // namespace casemate::driver
