// The runtime's end of a secure channel. Every byte from the driver is checked here or, for
// chunks, in transfer.cpp.
#pragma once

#include <exception>
#include <mutex>

#include "runtime/attestation.hpp"
#include "transport/driver_port.hpp"
#include "wire/keys.hpp"

namespace casemate::runtime {

// What one summary vouches for.
struct Mapping {
  std::uint64_t allocation;
  std::uint64_t virtual_page;
  std::uint32_t count;
};

// After any exception the channel must be dropped, which forces the context's destruction.
// Several threads may call `run` at once. The other calls need the channel to themselves, so no
// command is unanswered when they authorise.
class Channel {
 public:
  Channel(std::unique_ptr<transport::Connection> connection, const Policy& policy);

  // Returns the body of the command's completion, if that says OK.
  wire::Buffer run(wire::View command);

  // Fresh protected pages at consecutive addresses: `count`, or fewer if the driver has no more.
  std::vector<Mapping> map(std::uint64_t count);
  void unmap(const Mapping& mapping);
  void destroy();

  [[nodiscard]] const wire::Quote& quote() const { return session_.quote; }
  [[nodiscard]] transport::Connection& connection() const { return *connection_; }

 private:
  struct Session {
    wire::Quote quote;
    wire::ChannelKeys keys;
  };

  static Session attest(transport::Connection& connection, const Policy& policy);
  wire::Buffer exchange(wire::View command);
  Mapping accept_summary(wire::View reply);
  template <class Command>
  wire::Buffer authorised(wire::Opcode opcode, Command command);

  std::unique_ptr<transport::Connection> connection_;
  Session session_;
  std::uint64_t last_allocation_ = 0;
  std::uint64_t last_authorisation_ = 0;

  std::mutex mutex_;
  std::uint64_t last_sequence_ = 0;
  std::exception_ptr failure_;  // of an earlier command, which may or may not have been spent
};

// Throws Cause::tampered.
[[noreturn]] void tampered(const std::string& evidence);

}  // namespace casemate::runtime
