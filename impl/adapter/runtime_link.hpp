// The runtime's driver, as events for the runner and its answers (docs/adapter-runtime.md).
#pragma once

#include <condition_variable>
#include <map>
#include <mutex>

#include "adapter/request.hpp"
#include "transport/driver_port.hpp"

namespace casemate::adapter {

// The runtime's threads tell and ask. The adapter's thread collects and answers.
class Link final : public transport::DriverPort {
 public:
  explicit Link(std::size_t host_bytes) : host_(host_bytes) {}

  std::unique_ptr<transport::Connection> connect() override;
  transport::HostMemory host_memory() { return {host_.data(), host_.size()}; }

  void tell(Json event);
  // Waits for the answer. Throws if the driver is lost, or once `withdrawn` is set by `abandon`.
  Request ask(Json event, const bool* withdrawn = nullptr);
  void abandon(bool& withdrawn);

  // An ask that has been withdrawn takes its answer silently.
  void answer(const Request& answer);
  // The events so far, once the runtime can do no more by itself. With `waits`, at least one.
  Json collect(bool waits);
  // Fails every ask, now and later.
  void cut();

 private:
  ByteString host_;
  std::mutex mutex_;
  std::condition_variable told_;
  std::condition_variable answered_;
  Json events_ = Json::array();
  std::map<std::uint64_t, Request> answers_;
  std::uint64_t last_ask_ = 0;
  bool is_cut_ = false;
};

}  // namespace casemate::adapter
