#include "adapter/runtime_link.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <thread>
#include <utility>

#include "platform/error.hpp"

namespace casemate::adapter {
namespace {

using namespace std::chrono_literals;
using wire::Buffer;
using wire::View;

std::string hex(View bytes) { return to_hex({bytes.begin(), bytes.end()}); }

Buffer reply_in(const Request& answer) { return wire::concat({answer.bytes("reply")}); }

class Queue final : public transport::Queue {
 public:
  Queue(Link& link, std::uint32_t channel, const bool& abandoned)
      : link_(link), channel_(channel), abandoned_(abandoned) {}

  void post(View sealed) override {
    link_.tell({{"event", "post"}, {"channel", channel_}, {"message", hex(sealed)}});
  }
  void flush() override {}
  Buffer take() override {
    return reply_in(link_.ask({{"event", "take"}, {"channel", channel_}}, &abandoned_));
  }
  // The runner holds each completion back until the runtime waits for it.
  std::optional<Buffer> try_take() override { return std::nullopt; }

 private:
  Link& link_;
  std::uint32_t channel_;
  const bool& abandoned_;
};

class Connection final : public transport::Connection {
 public:
  explicit Connection(Link& link) : link_(link) {}
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() override { abandon(); }

  Buffer certificates() override {
    return manage(wire::encode(wire::Opcode::get_certificates, wire::GetCertificates{}));
  }
  Buffer create(View ch_create) override { return manage(ch_create); }
  Buffer join(View ch_create) override { return manage(ch_create); }
  Buffer unmap(View ch_pte) override { return manage(ch_pte); }
  Buffer measure(View ch_measure) override { return manage(ch_measure); }
  Buffer destroy(View ch_destroy) override { return manage(ch_destroy); }
  // NOLINTNEXTLINE(bugprone-exception-escape): the event is a constant, and so is well formed
  void abandon() noexcept override { link_.abandon(abandoned_); }

  std::uint32_t reserve_channel() override {
    return static_cast<std::uint32_t>(link_.ask({{"event", "channel"}}).integer("channel"));
  }

  std::shared_ptr<transport::Queue> queue(std::uint32_t channel) override {
    return std::make_shared<Queue>(link_, channel, abandoned_);
  }

  std::vector<transport::Mapped> map(std::uint64_t count) override {
    const Request answer = link_.ask({{"event", "map"}, {"pages", count}});
    std::vector<transport::Mapped> pieces;
    for (const Json& each : answer.field("pieces")) {
      const Request piece(each.dump());
      pieces.push_back({reply_in(piece), static_cast<wire::PageSize>(piece.integer("page_size"))});
    }
    return pieces;
  }

  transport::HostMemory host_memory() override { return link_.host_memory(); }
  std::uint64_t borrow(std::size_t size) override {
    return link_.ask({{"event", "borrow"}, {"size", size}}).integer("address");
  }
  void give_back(std::uint64_t host_address, std::size_t /*size*/) override {
    link_.tell({{"event", "give_back"}, {"address", host_address}});
  }

 private:
  Buffer manage(View message) {
    return reply_in(link_.ask({{"event", "manage"}, {"message", hex(message)}}));
  }

  Link& link_;
  bool abandoned_ = false;  // guarded by the link
};

// The caller is one of them.
int running_threads() {
  int count = 0;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    std::string line;
    std::getline(std::ifstream(task.path() / "stat"), line);
    // proc_pid_stat(5): the state follows the name in parentheses. D is a brief wait in the kernel.
    const auto has = [&](const char* state) { return line.find(state) != std::string::npos; };
    count += has(") R ") || has(") D ") ? 1 : 0;
  }
  return count;
}

// Then the runner sees all that the runtime sends without an answer, before it gives one.
void let_settle() {
  const auto deadline = std::chrono::steady_clock::now() + 500ms;
  // Twice, since one thread may wake another that has been looked at, and then sleep.
  for (int quiet = 0; quiet < 2 && std::chrono::steady_clock::now() < deadline;) {
    quiet = running_threads() > 1 ? 0 : quiet + 1;
    if (quiet == 0) std::this_thread::sleep_for(10us);
  }
}

}  // namespace

std::unique_ptr<transport::Connection> Link::connect() {
  return std::make_unique<Connection>(*this);
}

void Link::tell(Json event) {
  const std::lock_guard lock(mutex_);
  events_.push_back(std::move(event));
  told_.notify_one();
}

Request Link::ask(Json event, const bool* withdrawn) {
  std::unique_lock lock(mutex_);
  const auto is_withdrawn = [&] { return withdrawn != nullptr && *withdrawn; };
  const std::uint64_t id = ++last_ask_;
  event["id"] = id;
  if (!is_withdrawn()) events_.push_back(std::move(event));
  told_.notify_one();
  answered_.wait(lock, [&] { return is_cut_ || is_withdrawn() || answers_.count(id) != 0; });
  if (is_withdrawn()) throw Error(Cause::context_closed, "the context was abandoned");
  auto answer = answers_.extract(id);
  if (!answer || answer.mapped().flag("lost")) throw Error(Cause::daemon_lost, "no answer came");
  return std::move(answer.mapped());
}

void Link::abandon(bool& withdrawn) {
  const std::lock_guard lock(mutex_);
  if (std::exchange(withdrawn, true)) return;
  events_.push_back({{"event", "abandon"}});
  told_.notify_one();
  answered_.notify_all();
}

void Link::answer(const Request& answer) {
  const std::uint64_t id = answer.integer("id");
  const std::lock_guard lock(mutex_);
  answers_.emplace(id, answer);
  answered_.notify_all();
}

Json Link::collect(bool waits) {
  std::unique_lock lock(mutex_);
  const auto has_event = [&] { return !events_.empty(); };
  // Mostly one comes at once, and sleeping until then is cheaper than watching the threads.
  waits ? told_.wait(lock, has_event) : void(told_.wait_for(lock, 500us, has_event));
  // The runner deals with these before it gives any completion, and there is another reply then.
  const auto is_urgent = [](const Json& event) {
    const Json& kind = event.at("event");
    return kind == "returned" || kind == "map" || kind == "channel" || kind == "borrow";
  };
  if (std::none_of(events_.begin(), events_.end(), is_urgent)) {
    lock.unlock();
    let_settle();
    lock.lock();
  }
  return {{"events", std::exchange(events_, Json::array())}};
}

void Link::cut() {
  const std::lock_guard lock(mutex_);
  is_cut_ = true;
  answered_.notify_all();
}

}  // namespace casemate::adapter
