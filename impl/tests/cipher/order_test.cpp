// A call on host memory comes after its stream's earlier work, even for the shortest inputs.
#include <utility>

#include "forwarding_gpu.hpp"
#include "support.hpp"

namespace casemate::cipher::testing {
namespace {

using platform::Stream;

// The CPU back end, but with earlier work that is done only when someone waits for it.
class LateGpu final : public platform::ForwardingGpu {
 public:
  LateGpu() : ForwardingGpu(platform::open(platform::Backend::cpu)) {}

  // Fills `to` with zeros now, and with `from` at the next wait.
  void deliver_late(Data& to, const Data& from) {
    to.assign(from.size(), 0);
    late_.emplace_back(to.data(), from);
  }

  void synchronize(Stream /*stream*/) override { synchronize_all(); }
  void synchronize_all() override {
    for (const auto& [to, from] : std::exchange(late_, {})) std::copy(from.begin(), from.end(), to);
  }

 private:
  std::vector<std::pair<std::uint8_t*, Data>> late_;
};

class Order : public ::testing::Test {
 protected:
  static LateGpu& shared() {
    static LateGpu one;  // the pools keep its address
    return one;
  }

  LateGpu& gpu = shared();
  const Data key = random_data(16, 1);
  const Data text = random_data(64, 2);
  Data late_iv, late_aad, late_in, late_tag;
  Data out = Data(text.size());
};

TEST_F(Order, EachModeWaitsForItsIv) {
  const Aes aes(gpu, view(key));
  const Data iv = random_data(block_bytes, 3);
  for (const Mode mode : {Mode::cbc, Mode::ctr, Mode::ofb}) {
    SCOPED_TRACE(name_of(mode));
    gpu.deliver_late(late_iv, iv);
    gpu.deliver_late(late_in, openssl_encrypt(name_of(mode), key, iv, text).text);
    aes.apply(mode, Direction::decrypt, view(late_iv), view(late_in), out.data());
    EXPECT_EQ(out, text);
  }
}

TEST_F(Order, GcmWaitsForItsIvAadAndTag) {
  const Gcm gcm(gpu, view(key));
  const Data iv = random_data(12, 3);
  const Data aad = random_data(13, 4);
  const Sealed expected = openssl_encrypt("GCM", key, iv, text, aad);
  Data tag(tag_bytes);
  // The first call fills the pools, which waits.
  gcm.seal(view(iv), {}, view(text), out.data(), tag.data());

  gpu.deliver_late(late_iv, iv);
  gpu.deliver_late(late_aad, aad);
  gcm.seal(view(late_iv), view(late_aad), view(text), out.data(), tag.data());
  EXPECT_EQ(out, expected.text);
  EXPECT_EQ(tag, expected.tag);

  gpu.deliver_late(late_iv, iv);
  gpu.deliver_late(late_aad, aad);
  gpu.deliver_late(late_tag, expected.tag);
  EXPECT_TRUE(gcm.try_open(view(late_iv), view(late_aad), view(expected.text), late_tag.data(),
                           out.data()));
  EXPECT_EQ(out, text);
}

}  // namespace
}  // namespace casemate::cipher::testing
