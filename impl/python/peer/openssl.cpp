#include "openssl.hpp"

#include <openssl/crypto.h>
#include <openssl/evp.h>

#include <algorithm>
#include <atomic>
#include <memory>
#include <stdexcept>
#include <string>

#include "threads.hpp"

namespace casemate::peer {
namespace {

void require(bool condition, const char* what) {
  if (!condition) throw std::runtime_error(std::string("OpenSSL: ") + what);
}

// What one thread needs.
class Worker {
 public:
  Worker(const Messages& messages, std::size_t count)
      : messages_(messages), context_(EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free) {
    const EVP_CIPHER* cipher = EVP_get_cipherbyname(messages.cipher);
    require(cipher != nullptr, "no such cipher");
    key_bytes_ = EVP_CIPHER_get_key_length(cipher);
    iv_bytes_ = EVP_CIPHER_get_iv_length(cipher);
    tag_bytes_ = EVP_CIPHER_get_mode(cipher) == EVP_CIPH_GCM_MODE ? 16 : 0;
    require((shares_key() || messages.keys.size == count * key_bytes_) &&
                messages.ivs.size == count * iv_bytes_ && messages.in.size == messages.out.size &&
                messages.tags.size == count * tag_bytes_,
            "the keys, IVs, result or tags have the wrong size");
    require(context_ &&
                EVP_CipherInit_ex2(context_.get(), cipher, messages.keys.data, nullptr,
                                   messages.encrypt, nullptr) &&
                (EVP_CIPHER_get_block_size(cipher) == 1 ||
                 EVP_CIPHER_CTX_set_padding(context_.get(), 0)),
            "cannot set the key");
  }

  [[nodiscard]] bool run(std::size_t message) const {
    constexpr std::size_t step_bytes = 1 << 30;  // OpenSSL counts in an int
    EVP_CIPHER_CTX* context = context_.get();
    const std::uint8_t* key = shares_key() ? nullptr : messages_.keys.data + message * key_bytes_;
    const std::uint8_t* iv = iv_bytes_ == 0 ? nullptr : messages_.ivs.data + message * iv_bytes_;
    if ((key != nullptr || iv != nullptr) &&
        !EVP_CipherInit_ex2(context, nullptr, key, iv, -1, nullptr)) {
      return false;
    }
    const std::size_t start = message * messages_.message_bytes;
    const std::size_t end = std::min(start + messages_.message_bytes, messages_.in.size);
    int written = 0;
    for (std::size_t at = start; at < end; at += step_bytes) {
      const int size = static_cast<int>(std::min(step_bytes, end - at));
      if (!EVP_CipherUpdate(context, messages_.out.data + at, &written, messages_.in.data + at,
                            size)) {
        return false;
      }
    }
    return (messages_.encrypt || move_tag(EVP_CTRL_AEAD_SET_TAG, message)) &&
           EVP_CipherFinal_ex(context, messages_.out.data + end, &written) &&
           (!messages_.encrypt || move_tag(EVP_CTRL_AEAD_GET_TAG, message));
  }

 private:
  [[nodiscard]] bool shares_key() const { return messages_.keys.size == key_bytes_; }

  [[nodiscard]] bool move_tag(int control, std::size_t message) const {
    return tag_bytes_ == 0 ||
           EVP_CIPHER_CTX_ctrl(context_.get(), control, static_cast<int>(tag_bytes_),
                               messages_.tags.data + message * tag_bytes_) > 0;
  }

  Messages messages_;
  std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> context_;
  std::size_t key_bytes_ = 0;
  std::size_t iv_bytes_ = 0;
  std::size_t tag_bytes_ = 0;
};

}  // namespace

std::vector<double> time_messages(const Messages& messages, std::size_t threads,
                                  std::size_t rounds) {
  require(messages.message_bytes != 0 && messages.in.size != 0, "no message");
  const std::size_t count = (messages.in.size - 1) / messages.message_bytes + 1;
  threads = std::clamp<std::size_t>(threads, 1, count);
  std::vector<Worker> workers;
  workers.reserve(threads);
  for (std::size_t i = 0; i < threads; ++i) workers.emplace_back(messages, count);

  std::atomic<bool> failed{false};
  std::vector<double> seconds = time_rounds(threads, rounds, [&](std::size_t thread) {
    const Range share = share_of(count, thread, threads);
    for (std::size_t i = 0; i < share.size; ++i) {
      if (!workers[thread].run(share.start + i)) failed = true;
    }
  });
  require(!failed, "a message failed");
  return seconds;
}

const char* openssl_version() { return OpenSSL_version(OPENSSL_VERSION); }

}  // namespace casemate::peer
