// Batches against OpenSSL, message by message.
#include "cipher/batch.hpp"

#include <numeric>

#include "configurations.hpp"

namespace casemate::cipher::testing {
namespace {

using Lengths = std::vector<std::uint64_t>;

Data part(const Data& data, std::size_t start, std::size_t size) {
  return {data.data() + start, data.data() + start + size};
}

std::size_t sum(const Lengths& lengths) {
  return std::accumulate(lengths.begin(), lengths.end(), std::size_t{0});
}

// A batch's inputs, and what OpenSSL makes of them.
struct Messages {
  Messages(const std::string& mode, std::size_t key_bytes, std::size_t iv_bytes, Lengths text_sizes,
           Lengths header_sizes = {})
      : sizes(std::move(text_sizes)),
        aad_sizes(std::move(header_sizes)),
        keys(random_data(sizes.size() * key_bytes, 1)),
        ivs(random_data(sizes.size() * iv_bytes, 2)),
        text(random_data(sum(sizes), 3)),
        aad(random_data(sum(aad_sizes), 4)) {
    aad_sizes.resize(sizes.size());
    // So that CTR carries through 128 bits in the last message.
    if (mode == "CTR") std::fill(ivs.end() - block_bytes, ivs.end() - 1, 0xFF);
    std::size_t aad_start = 0;
    for (std::size_t i = 0; i < sizes.size(); aad_start += aad_sizes[i++]) {
      const Sealed one = openssl_encrypt(
          mode, part(keys, i * key_bytes, key_bytes), part(ivs, i * iv_bytes, iv_bytes),
          part(text, sealed.size(), sizes[i]), part(aad, aad_start, aad_sizes[i]));
      sealed.insert(sealed.end(), one.text.begin(), one.text.end());
      tags.insert(tags.end(), one.tag.begin(), one.tag.end());
    }
  }

  [[nodiscard]] Batch batch(Bytes in, std::uint8_t* out, Bytes header = {}) const {
    return {sizes.size(), view(keys), view(ivs), in, out, sizes.data(), header, aad_sizes.data()};
  }

  Lengths sizes, aad_sizes;
  Data keys, ivs, text, aad, sealed, tags;
};

// Seals, then opens with every third tag forged, out of place and in place.
void check_gcm(Gpu& gpu, Memory memory, const Messages& messages) {
  const std::size_t count = messages.sizes.size();
  Buffer aad(gpu, memory, messages.aad);
  Buffer body(gpu, memory, messages.text);
  Buffer tags(gpu, memory, Data(count * tag_bytes), 1);
  seal_batch(gpu, messages.batch(body.bytes(), body.data(), aad.bytes()), tags.data());
  ASSERT_TRUE(same(body.read(), messages.sealed));
  ASSERT_TRUE(same(tags.read(), messages.tags));

  Data forged = messages.tags;
  Data expected_valid(count, 1);
  Data zeroed = messages.text;
  Data kept = messages.text;
  for (std::size_t i = 0, start = 0; i < count; start += messages.sizes[i++]) {
    if (i % 3 != 1) continue;
    forged[i * tag_bytes + i % tag_bytes] ^= 1;
    expected_valid[i] = 0;
    std::fill_n(zeroed.data() + start, messages.sizes[i], 0);
    std::copy_n(messages.sealed.data() + start, messages.sizes[i], kept.data() + start);
  }
  Buffer other(gpu, memory, random_data(messages.text.size(), 5));
  for (Buffer* out : {&other, &body}) {
    Data valid(count, 7);
    const Batch batch = messages.batch(body.bytes(), out->data(), aad.bytes());
    EXPECT_EQ(open_batch(gpu, batch, forged.data(), valid.data()), (count + 1) / 3);
    EXPECT_EQ(valid, expected_valid);
    EXPECT_TRUE(same(out->read(), out == &body ? kept : zeroed));
  }
}

void check_aes(Gpu& gpu, Memory memory, Mode mode, const Messages& messages) {
  SCOPED_TRACE(name_of(mode));
  Buffer in(gpu, memory, messages.text);
  Buffer out(gpu, memory, Data(messages.text.size()));
  aes_batch(gpu, mode, Direction::encrypt, messages.batch(in.bytes(), out.data()));
  EXPECT_TRUE(same(out.read(), messages.sealed));
  aes_batch(gpu, mode, Direction::decrypt, messages.batch(out.bytes(), out.data()));
  EXPECT_TRUE(same(out.read(), messages.text));
}

class Batches : public Configured {};

TEST_P(Batches, EachModeAgreesWithOpenSsl) {
  Gpu& gpu = configured(1);
  for (const Mode mode : {Mode::ecb, Mode::cbc, Mode::ctr, Mode::ofb}) {
    for (const std::size_t key_bytes : {16, 24, 32}) {
      const std::size_t unit = mode == Mode::ecb || mode == Mode::cbc ? block_bytes : 15;
      Lengths sizes;
      for (std::size_t i = 0; i < 19; ++i) sizes.push_back(i * i * 7 % 150 * unit);
      sizes.push_back(300 * unit);
      const std::size_t iv_bytes = mode == Mode::ecb ? 0 : block_bytes;
      check_aes(gpu, Memory::gpu, mode, Messages(name_of(mode), key_bytes, iv_bytes, sizes));
    }
  }
}

TEST_P(Batches, GcmAgreesWithOpenSslAndABadTagCostsOnlyItsMessage) {
  Gpu& gpu = configured(1);
  const Lengths sizes{0, 1, 1024, 16, 1025, 2100, 0, 999, 17};
  const Lengths aad_sizes{0, 13, 0, 1030, 16, 1, 5, 20, 0};
  check_gcm(gpu, Memory::gpu, Messages("GCM", 16, 12, sizes, aad_sizes));
  check_gcm(gpu, Memory::gpu, Messages("GCM", 24, 16, {33, 33}, {5, 5}));
  check_gcm(gpu, Memory::host, Messages("GCM", 32, 37, {1100, 5, 7}, {3, 0, 40}));
}

INSTANTIATE_TEST_SUITE_P(Banked, Batches, ::testing::ValuesIn(banked_configurations),
                         ::testing::PrintToStringParamName());

TEST(Batch, LongMessagesTakeTheirTurnsAlone) {
  Gpu& gpu = platform::open();
  const Lengths sizes{48, 400 * kib, 416 * kib, 32};
  for (const Memory memory : {Memory::gpu, Memory::host}) {
    check_gcm(gpu, memory, Messages("GCM", 16, 12, sizes, {1, 2, 3, 4}));
    check_aes(gpu, memory, Mode::ctr, Messages("CTR", 16, 16, sizes));
  }
}

TEST(Batch, ManyMessagesAndMuchHostMemoryGoInSlices) {
  Gpu& gpu = platform::open();
  check_aes(gpu, Memory::gpu, Mode::ofb, Messages("OFB", 16, 16, Lengths(131'072 + 5, 3)));
  if (gpu.properties().backend == platform::Backend::cpu) return;  // it would take minutes
  const std::size_t mib = kib * kib;
  check_gcm(gpu, Memory::host,
            Messages("GCM", 16, 12, {40 * mib, 70 * mib + 1, 65 * mib, 30 * mib, 9}));
  check_gcm(gpu, Memory::host,
            Messages("GCM", 32, 12, Lengths(140'000, 501), Lengths(140'000, 13)));
}

TEST(Batch, BadInputIsRefusedBeforeAnythingIsWritten) {
  Gpu& gpu = platform::open();
  const Messages messages("CBC", 16, 16, {16, 32});
  Data buffer = messages.text;
  const Batch good = messages.batch(view(buffer), buffer.data());
  const auto refuses = [&](Cause cause, const std::function<void(Batch&)>& damage) {
    Batch batch = good;
    damage(batch);
    expect_refusal(cause, [&] { aes_batch(gpu, Mode::cbc, Direction::encrypt, batch); });
  };
  const Lengths ragged{17, 31};
  const Lengths wrapping{64, 0 - std::uint64_t{16}};
  refuses(Cause::bad_key_length, [](Batch& batch) { batch.keys.size = 31; });
  refuses(Cause::bad_key_length, [](Batch& batch) { batch.keys.size = 30; });
  refuses(Cause::bad_iv_length, [](Batch& batch) { batch.ivs.size = 24; });
  refuses(Cause::partial_block, [&](Batch& batch) { batch.sizes = ragged.data(); });
  refuses(Cause::bad_argument, [&](Batch& batch) { batch.sizes = wrapping.data(); });
  refuses(Cause::bad_argument, [](Batch& batch) { batch.in.size = 32; });
  refuses(Cause::overlap, [](Batch& batch) { batch.ivs.data = batch.out; });
  refuses(Cause::unsupported, [](Batch& batch) { batch.tables = "sg4"; });
  expect_refusal(Cause::overlap, [&] { seal_batch(gpu, good, buffer.data()); });
  EXPECT_EQ(buffer, messages.text);
  aes_batch(gpu, Mode::cbc, Direction::encrypt, {});
}

}  // namespace
}  // namespace casemate::cipher::testing
