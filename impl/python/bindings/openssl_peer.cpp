// casemate._openssl: the benchmark's reference and peer. The threads and the clock are native, so
// that OpenSSL pays nothing for Python.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <future>
#include <memory>
#include <stdexcept>
#include <string>
#include <thread>
#include <tuple>
#include <vector>

namespace nb = nanobind;

namespace {

using Input = nb::ndarray<const std::uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using Output = nb::ndarray<std::uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using Message = std::tuple<Input, Input, Output, Output>;  // IV, text, result, tag

void require(bool condition, const char* what) {
  if (!condition) throw std::runtime_error(std::string("OpenSSL: ") + what);
}

// One message under a key whose schedule is made once, as Casemate's is.
class Job {
 public:
  Job(const EVP_CIPHER* cipher, bool encrypt, const Input& key, const Message& message)
      : context_(EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free), encrypt_(encrypt) {
    std::tie(iv_, in_, out_, tag_) = message;
    const bool is_gcm = EVP_CIPHER_get_mode(cipher) == EVP_CIPH_GCM_MODE;
    require(static_cast<int>(key.size()) == EVP_CIPHER_get_key_length(cipher) &&
                static_cast<int>(iv_.size()) == EVP_CIPHER_get_iv_length(cipher) &&
                in_.size() == out_.size() && tag_.size() == (is_gcm ? tag_bytes : 0),
            "a key, IV, result or tag has the wrong size");
    require(context_ &&
                EVP_CipherInit_ex2(context_.get(), cipher, key.data(), nullptr, encrypt, nullptr) &&
                EVP_CIPHER_CTX_set_padding(context_.get(), 0),
            "cannot set the key");
  }

  [[nodiscard]] bool run() const {
    EVP_CIPHER_CTX* context = context_.get();
    if (iv_.size() != 0 &&
        !EVP_CipherInit_ex2(context, nullptr, nullptr, iv_.data(), -1, nullptr)) {
      return false;
    }
    int written = 0;
    for (std::size_t done = 0; done < in_.size(); done += step_bytes) {
      const int size = static_cast<int>(std::min(step_bytes, in_.size() - done));
      if (!EVP_CipherUpdate(context, out_.data() + done, &written, in_.data() + done, size)) {
        return false;
      }
    }
    return (encrypt_ || move_tag(EVP_CTRL_AEAD_SET_TAG)) &&
           EVP_CipherFinal_ex(context, out_.data() + out_.size(), &written) &&
           (!encrypt_ || move_tag(EVP_CTRL_AEAD_GET_TAG));
  }

 private:
  static constexpr std::size_t tag_bytes = 16;
  static constexpr std::size_t step_bytes = 1 << 30;  // OpenSSL counts in an int

  [[nodiscard]] bool move_tag(int control) const {
    return tag_.size() == 0 ||
           EVP_CIPHER_CTX_ctrl(context_.get(), control, tag_bytes, tag_.data()) > 0;
  }

  std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> context_;
  bool encrypt_;
  Input iv_;
  Input in_;
  Output out_;
  Output tag_;
};

// The threads spin between rounds, so no round includes starting or waking one.
std::vector<double> time_rounds(const std::vector<Job>& jobs, std::size_t rounds) {
  using Clock = std::chrono::steady_clock;
  std::vector<double> seconds(rounds);
  std::atomic<std::size_t> started{0};
  std::atomic<std::size_t> finished{0};
  std::atomic<bool> failed{false};
  const auto run = [&](const Job& job) {
    if (!job.run()) failed = true;
    ++finished;
  };
  const auto follow = [&](const Job& job) {
    for (std::size_t round = 0; round < rounds; ++round) {
      while (started <= round) std::this_thread::yield();
      run(job);
    }
  };

  std::vector<std::future<void>> followers;
  try {
    for (std::size_t i = 1; i < jobs.size(); ++i) {
      followers.push_back(std::async(std::launch::async, follow, std::cref(jobs[i])));
    }
  } catch (...) {
    started = rounds;  // lets those that did start come to their end
    throw;
  }
  for (double& duration : seconds) {
    const Clock::time_point start = Clock::now();
    const std::size_t goal = ++started * jobs.size();
    run(jobs[0]);
    while (finished < goal) std::this_thread::yield();
    duration = std::chrono::duration<double>(Clock::now() - start).count();
  }
  require(!failed, "a message failed");
  return seconds;
}

std::vector<double> run(const char* name, bool encrypt, const Input& key,
                        const std::vector<Message>& messages, std::size_t rounds) {
  const EVP_CIPHER* cipher = EVP_get_cipherbyname(name);
  require(cipher != nullptr && !messages.empty(), "no such cipher, or no message");
  std::vector<Job> jobs;
  jobs.reserve(messages.size());
  for (const Message& message : messages) jobs.emplace_back(cipher, encrypt, key, message);
  const nb::gil_scoped_release released;
  return time_rounds(jobs, rounds);
}

}  // namespace

NB_MODULE(_openssl, module) {
  using namespace nb::literals;
  module.attr("version") = OpenSSL_version(OPENSSL_VERSION);
  module.def("run", run, "name"_a, "encrypt"_a, "key"_a, "messages"_a, "rounds"_a,
             "Runs each message on a thread of its own. Returns the seconds of each round.");
}
