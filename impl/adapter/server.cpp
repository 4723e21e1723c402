#include "adapter/server.hpp"

#include <istream>
#include <limits>
#include <memory>
#include <ostream>

namespace casemate::adapter {
namespace {

constexpr int protocol_version = 1;
constexpr std::size_t max_message_bytes = 400;  // a message may quote its request

const char* code(Cause cause) {
  switch (cause) {
    case Cause::bad_key_length:
      return "BAD_KEY_LENGTH";
    case Cause::bad_iv_length:
      return "BAD_IV_LENGTH";
    case Cause::partial_block:
      return "PARTIAL_BLOCK";
    case Cause::invalid_tag:
      return "INVALID_TAG";
    case Cause::unsupported:
      return "UNSUPPORTED";
    case Cause::bad_argument:
    case Cause::too_long:
      return "BAD_REQUEST";
    default:
      return "INTERNAL";
  }
}

const char* code(const std::exception& error) {
  if (const auto* refusal = dynamic_cast<const Refusal*>(&error)) return refusal->code();
  if (const auto* failure = dynamic_cast<const Error*>(&error)) return code(failure->cause());
  return "INTERNAL";
}

Json hello(const platform::Properties& gpu, unsigned instances,
           const std::vector<Profile>& profiles) {
  Json reply = {{"version", protocol_version},
                {"name", "casemate"},
                {"backend", platform::name(gpu.backend)},
                {"hardware", gpu.name},
                {"instances", instances},
                {"profiles", Json::array()},
                {"features", Json::array()}};
  for (const Profile& profile : profiles) {
    reply["profiles"].push_back(profile.name);
    for (const std::string& feature : profile.features) reply["features"].push_back(feature);
    if (!profile.parameters.is_null()) reply[profile.name] = profile.parameters;
  }
  return reply;
}

Json answer(const Json& greeting, const std::vector<Profile>& profiles, const Request& request) {
  const std::string& op = request.text("op");
  if (op == "hello") return greeting;
  for (const Profile& profile : profiles) {
    const auto found = profile.operations.find(op);
    if (found != profile.operations.end()) return found->second(request);
  }
  throw Refusal("UNSUPPORTED", "there is no operation \"" + op + '"');
}

class LineReader {
 public:
  explicit LineReader(std::istream& in) : in_(in) {}

  bool at_end() { return in_.peek() == std::istream::traits_type::eof(); }

  // Valid until the next call. A line that is too long is dropped whole, and refused.
  std::string_view next() {
    in_.getline(buffer_.get(), max_line_bytes + 1);
    if (in_.fail()) {
      in_.clear();
      in_.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
      throw Refusal("BAD_REQUEST",
                    "the line has more than " + std::to_string(max_line_bytes) + " bytes");
    }
    const std::size_t newline = in_.eof() ? 0 : 1;
    return {buffer_.get(), static_cast<std::size_t>(in_.gcount()) - newline};
  }

 private:
  std::istream& in_;
  // Not initialised, so only the pages that a line reaches take memory.
  std::unique_ptr<char[]> buffer_{new char[max_line_bytes + 1]};
};

}  // namespace

Json error_reply(const std::exception& error) {
  return {{"error", code(error)},
          {"message", std::string_view(error.what()).substr(0, max_message_bytes)}};
}

void serve(const platform::Properties& gpu, unsigned instances,
           const std::vector<Profile>& profiles, std::istream& in, std::ostream& out) {
  const Json greeting = hello(gpu, instances, profiles);
  LineReader lines(in);
  while (out && !lines.at_end()) {
    Json reply;
    try {
      reply = answer(greeting, profiles, Request(lines.next()));
    } catch (const std::exception& error) {
      reply = error_reply(error);
    }
    out << reply.dump(-1, ' ', false, Json::error_handler_t::replace) << '\n' << std::flush;
  }
}

}  // namespace casemate::adapter
