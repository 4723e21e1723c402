#include "adapter/runtime_profile.hpp"

#include <algorithm>
#include <list>
#include <thread>

#include "adapter/runtime_link.hpp"
#include "runtime/context.hpp"

namespace casemate::adapter {
namespace {

using runtime::Context;
using runtime::ModuleId;
using runtime::StreamId;

// So small a device that a long buffer has a slab of its own, and is copied in three chunks.
constexpr std::size_t long_bytes = 33000;
constexpr std::size_t host_bytes = std::size_t{512} << 10U;
constexpr std::uint8_t untouched = 0xee;

Json parameters() {
  return {{"page_bytes", 4096},      {"big_page_bytes", 16384}, {"unprotected_pages", 8},
          {"protected_pages", 512},  {"hidden_pages", 1},       {"directory_entries", 160},
          {"table_entries", 24},     {"channels", 7},           {"host_bytes", host_bytes},
          {"long_bytes", long_bytes}};
}

const char* status(Cause cause) {
  static const std::map<Cause, const char*> names = {
      {Cause::attestation_failed, "ATTESTATION_FAILED"},
      {Cause::tampered, "TAMPERED"},
      {Cause::refused, "REFUSED"},
      {Cause::kernel_fault, "KERNEL_FAULT"},
      {Cause::daemon_lost, "LOST"},
      {Cause::context_closed, "CLOSED"},
      {Cause::out_of_memory, "OUT_OF_MEMORY"},
      {Cause::bad_argument, "BAD_ARGUMENT"},
      {Cause::overlap, "BAD_ARGUMENT"},
      {Cause::bad_module, "BAD_MODULE"},
      {Cause::no_kernel, "NO_KERNEL"},
      {Cause::bad_launch, "BAD_LAUNCH"}};
  const auto found = names.find(cause);
  return found == names.end() ? "INTERNAL" : found->second;
}

StreamId stream_of(const Request& request, const char* key = "stream") {
  return StreamId{request.integer(key)};
}

Context::Queued queued(const Request& request) {
  return request.has("stream") ? Context::Queued(stream_of(request)) : std::nullopt;
}

platform::Dimensions dimensions(const Request& request, const char* key) {
  const std::vector<std::uint64_t> sizes = request.integers(key);
  if (sizes.size() != 3) throw Refusal("BAD_REQUEST", std::string(key) + " must have three sizes");
  return {static_cast<std::uint32_t>(sizes[0]), static_cast<std::uint32_t>(sizes[1]),
          static_cast<std::uint32_t>(sizes[2])};
}

template <class Id>
Json value(Id id) {
  return {{"value", static_cast<std::uint64_t>(id)}};
}

// All that one case has made. Each call has a thread, since it waits for the runner's answers.
class Application {
 public:
  Application() = default;
  Application(const Application&) = delete;
  Application& operator=(const Application&) = delete;
  ~Application() {
    link.cut();
    for (std::thread& thread : threads_) thread.join();
  }

  void start(const Request& request) {
    const std::uint64_t id = request.integer("id");
    if (buffers_.count(id) != 0) throw Refusal("BAD_REQUEST", "an earlier call has this id");
    ByteString& buffer = buffers_[id];
    if (request.has("data")) buffer = request.bytes("data");
    if (request.text("call") == "copy_out") {
      buffer.assign(request.integer("size", max_hex_output_bytes), untouched);
    }
    threads_.emplace_back([this, id, request, &buffer] {
      Json event = {{"event", "returned"}, {"id", id}, {"status", "OK"}};
      try {
        if (const Json results = call(request, buffer); !results.is_null()) event.update(results);
      } catch (const std::exception& error) {
        const auto* known = dynamic_cast<const Error*>(&error);
        event["status"] = known != nullptr ? status(known->cause()) : "INTERNAL";
        event["message"] = error.what();
      }
      link.tell(std::move(event));
    });
  }

  [[nodiscard]] Json output(const Request& request) const {
    const auto found = buffers_.find(request.integer("id"));
    if (found == buffers_.end()) throw Refusal("BAD_REQUEST", "no call has this id");
    return request.output(found->second);
  }

  Link link{host_bytes};

 private:
  void open(const Request& request, wire::View auth_dec) {
    const auto root = wire::Certificate::from_der(request.bytes("trust_root"));
    if (!root) throw Error(Cause::bad_argument, "the trust root is no certificate");
    const runtime::Policy policy{*root, auth_dec, request.flag("allow_software"),
                                 request.flag("allow_debug")};
    std::atomic_store(&context_, std::make_shared<Context>(link, policy));
  }

  Json call(const Request& request, ByteString& buffer) {
    const std::string& name = request.text("call");
    if (name == "open") {
      open(request, buffer);
      return {};
    }
    const std::shared_ptr<Context> context = std::atomic_load(&context_);
    if (!context) throw Error(Cause::context_closed, "no context was opened");
    return name.rfind("stream_", 0) == 0 ? stream_call(*context, name, request)
                                         : context_call(*context, name, request, buffer);
  }

  static Json context_call(Context& context, const std::string& name, const Request& request,
                           ByteString& buffer) {
    const auto number = [&](const char* key) { return request.integer(key); };
    if (name == "malloc") return value(context.allocate(number("size")));
    if (name == "load") return value(context.load(buffer));
    if (name == "measure") {
      const wire::Digest digest = context.measure(number("from"), number("size"));
      return {{"sha256", to_hex({digest.begin(), digest.end()})}};
    }
    if (name == "close") {
      context.close();
    } else if (name == "free") {
      context.free(number("pointer"));
    } else if (name == "trim") {
      context.trim();
    } else if (name == "copy_in") {
      context.copy_to_device(number("to"), buffer.data(), buffer.size(), queued(request));
    } else if (name == "copy_out") {
      context.copy_to_host(buffer.data(), number("from"), buffer.size(), queued(request));
    } else if (name == "copy_within") {
      context.copy_within(number("to"), number("from"), number("size"), queued(request));
    } else if (name == "fill") {
      context.fill(number("to"), number("byte"), number("size"), queued(request));
    } else if (name == "unload") {
      context.unload(ModuleId{number("module")});
    } else if (name == "launch") {
      launch(context, request, buffer);
    } else {
      throw std::invalid_argument("there is no call " + name);
    }
    return {};
  }

  static void launch(Context& context, const Request& request, wire::View arguments) {
    const auto kernel = context.find(ModuleId{request.integer("module")}, request.text("kernel"));
    const platform::Shape shape{dimensions(request, "grid"), dimensions(request, "block"),
                                request.integer("shared_bytes")};
    const Context::Queued stream = queued(request);
    context.launch(kernel, shape, arguments, stream.value_or(StreamId::standard));
    if (stream) return;
    context.with_streams([](runtime::Streams& streams) { streams.synchronize(StreamId{}); });
  }

  static Json stream_call(Context& context, const std::string& name, const Request& request) {
    Json results;
    context.with_streams([&](runtime::Streams& streams) {
      if (name == "stream_create") {
        results = value(streams.create(/*blocking=*/false));
      } else if (name == "stream_destroy") {
        streams.destroy(stream_of(request));
      } else if (name == "stream_sync") {
        streams.synchronize(stream_of(request));
      } else if (name == "stream_follow") {
        const runtime::EventId event = streams.create_event(/*timed=*/false);
        streams.record(event, stream_of(request, "leader"));
        streams.wait_event(stream_of(request), event);
        streams.destroy_event(event);
      } else {
        throw Error(Cause::bad_argument, "there is no call " + name);
      }
    });
    return results;
  }

  // Queued copies use these until the context has gone.
  std::map<std::uint64_t, ByteString> buffers_;
  std::shared_ptr<Context> context_;
  std::list<std::thread> threads_;
};

std::uint8_t* host_range(Application& application, const Request& request, std::size_t size) {
  const std::uint64_t address = request.integer("address");
  if (!wire::within(address, size, host_bytes)) {
    throw Refusal("BAD_REQUEST", "the range leaves host memory");
  }
  return application.link.host_memory().data + address;
}

}  // namespace

Profile runtime_profile() {
  const auto slot = std::make_shared<std::optional<Application>>(std::in_place);
  const auto reset = [slot](const Request& /*request*/) {
    slot->emplace();
    return Json::object();
  };
  const auto call = [slot](const Request& request) {
    (*slot)->start(request);
    return (*slot)->link.collect(/*waits=*/false);
  };
  const auto answer = [slot](const Request& request) {
    (*slot)->link.answer(request);
    return (*slot)->link.collect(/*waits=*/false);
  };
  const auto host_read = [slot](const Request& request) {
    const std::size_t size = request.integer("size");
    const std::uint8_t* bytes = host_range(**slot, request, size);
    return request.output({bytes, bytes + size});
  };
  const auto host_write = [slot](const Request& request) {
    const ByteString data = request.bytes("data");
    std::copy(data.begin(), data.end(), host_range(**slot, request, data.size()));
    return Json::object();
  };
  return {"runtime",
          {},
          parameters(),
          {{"runtime_reset", reset},
           {"runtime_call", call},
           {"runtime_answer", answer},
           {"runtime_wait", [slot](const Request&) { return (*slot)->link.collect(true); }},
           {"runtime_output", [slot](const Request& request) { return (*slot)->output(request); }},
           {"runtime_host_read", host_read},
           {"runtime_host_write", host_write}}};
}

}  // namespace casemate::adapter
