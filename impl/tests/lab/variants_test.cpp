#include "lab/variants.hpp"

#include <set>

#include "../cipher/support.hpp"

namespace casemate::lab {
namespace {

using namespace cipher::testing;

TEST(Variants, EachAgreesWithOpenSsl) {
  Gpu& gpu = platform::open();
  const std::vector<std::string> names = variant_names();
  EXPECT_EQ(std::set(names.begin(), names.end()).size(), 60U);
  std::uint64_t seed = 0;
  for (const std::string& name : names) {
    const Data key = random_data(16, ++seed);
    const Data text = random_data(67 * cipher::block_bytes, ++seed);
    Buffer buffer(gpu, seed % 4 == 0 ? Memory::gpu : Memory::host, text, seed % 7);
    encrypt(gpu, name, view(key), buffer.bytes(), buffer.data());
    EXPECT_TRUE(same(buffer.read(), openssl_encrypt("ECB", key, {}, text).text)) << name;
  }
}

TEST(Variants, BadInputIsRefused) {
  Data text(48);
  const auto refuses = [&](Cause cause, const char* variant, std::size_t key_size, std::size_t size,
                           std::size_t shift) {
    expect_refusal(cause, [&] {
      encrypt(platform::open(), variant, view(Data(key_size)), {text.data(), size},
              text.data() + shift);
    });
  };
  refuses(Cause::unsupported, "sg3-t-all-shared", 16, 32, 0);
  refuses(Cause::bad_key_length, "plain-shared", 32, 32, 0);
  refuses(Cause::partial_block, "plain-shared", 16, 31, 0);
  refuses(Cause::overlap, "plain-shared", 16, 32, 16);
  EXPECT_EQ(text, Data(48));
}

}  // namespace
}  // namespace casemate::lab
