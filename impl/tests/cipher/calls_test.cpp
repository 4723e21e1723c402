// The rules of cipher/bytes.hpp: where buffers may lie, refusals, streams and threads.
#include <functional>
#include <future>

#include "support.hpp"

namespace casemate::cipher::testing {
namespace {

class Calls : public ::testing::Test {
 protected:
  Gpu& gpu = platform::open();
  Data key = random_data(32, 1);
  Data iv = random_data(12, 2);
};

TEST_F(Calls, EachBufferMayLieInEitherMemory) {
  const Gcm gcm(gpu, view(key));
  for (unsigned places = 0; places < 32; ++places) {
    SCOPED_TRACE(places);
    const auto memory = [&](unsigned bit) {
      return (places >> bit & 1) == 0 ? Memory::host : Memory::gpu;
    };
    const Data aad = random_data(places < 16 ? 128 : 129, 3);
    const Data text = random_data(1000, 4);
    const Sealed expected = openssl_encrypt("GCM", key, iv, text, aad);
    Buffer header(gpu, memory(0), aad);
    Buffer in(gpu, memory(1), text);
    Buffer out(gpu, memory(2), Data(text.size()));
    Buffer tag(gpu, memory(3), Data(tag_bytes));
    gcm.seal(view(iv), header.bytes(), in.bytes(), out.data(), tag.data());
    EXPECT_TRUE(same(out.read(), expected.text));
    EXPECT_EQ(tag.read(), expected.tag);
    Buffer back(gpu, memory(1), Data(text.size()));
    gcm.open(view(iv), header.bytes(), out.bytes(), tag.data(), back.data());
    EXPECT_TRUE(same(back.read(), text));
  }
}

TEST_F(Calls, LongHostTextsPassInChunks) {
  const Data text = random_data((std::size_t{2} << 20) + 4112, 5);
  const Data aad = random_data((std::size_t{1} << 20) + 3, 6);
  const Data long_iv = random_data(16, 7);
  const Sealed expected = openssl_encrypt("GCM", key, long_iv, text, aad);
  Data buffer = text;
  Data tag(tag_bytes);
  const Gcm gcm(gpu, view(key));
  gcm.seal(view(long_iv), view(aad), view(buffer), buffer.data(), tag.data());
  EXPECT_TRUE(same(buffer, expected.text));
  EXPECT_EQ(tag, expected.tag);
  gcm.open(view(long_iv), view(aad), view(buffer), tag.data(), buffer.data());
  EXPECT_TRUE(same(buffer, text));

  const Aes aes(gpu, view(key));
  aes.apply(Mode::ctr, Direction::encrypt, view(long_iv), view(text), buffer.data());
  EXPECT_TRUE(same(buffer, openssl_encrypt("CTR", key, long_iv, text).text));
  aes.apply(Mode::ecb, Direction::encrypt, {}, view(text), buffer.data());
  EXPECT_TRUE(same(buffer, openssl_encrypt("ECB", key, {}, text).text));
}

TEST_F(Calls, CbcDecryptionFindsTheBlockBeforeEachChunk) {
  const Data first = random_data(block_bytes, 1);
  const Data text = random_data((std::size_t{1} << 20) + 4112, 5);
  const Data sealed = openssl_encrypt("CBC", key, first, text).text;
  const Aes aes(gpu, view(key));
  Buffer from_gpu(gpu, Memory::gpu, sealed);
  Buffer on_host(gpu, Memory::host, sealed);
  for (Buffer* in : {&on_host, &from_gpu}) {
    aes.apply(Mode::cbc, Direction::decrypt, view(first), in->bytes(), on_host.data());
    EXPECT_TRUE(same(on_host.read(), text));
  }
}

TEST_F(Calls, AChainGoesOnFromLaunchToLaunch) {
  const Data first = random_data(block_bytes, 1);
  const Data text = random_data((std::size_t{1} << 20) + 48, 5);
  const Aes aes(gpu, view(key));
  for (const auto& [mode, memory] :
       {std::pair{Mode::cbc, Memory::gpu}, {Mode::ofb, Memory::host}}) {
    Buffer buffer(gpu, memory, text);
    aes.apply(mode, Direction::encrypt, view(first), buffer.bytes(), buffer.data());
    EXPECT_TRUE(same(buffer.read(), openssl_encrypt(name_of(mode), key, first, text).text));
  }
}

TEST_F(Calls, AKeystreamIsAddedAtAnyAlignmentInEitherMemory) {
  for (unsigned shift = 0; shift < 16; ++shift) {
    const auto memory = [&](unsigned bit) {
      return (shift >> bit & 1) == 0 ? Memory::host : Memory::gpu;
    };
    const Data text = random_data(shift < 8 ? 1000 + shift : 1'100'001, 1);
    const Data keystream = random_data(text.size(), 2);
    Data expected(text.size());
    std::transform(text.begin(), text.end(), keystream.begin(), expected.begin(), std::bit_xor<>());
    Buffer in(gpu, memory(0), text, shift / 2);
    Buffer added(gpu, memory(1), keystream, shift * 3 % 16);
    Buffer out(gpu, memory(2), Data(text.size()), shift);
    xor_keystream(gpu, in.bytes(), added.bytes(), out.data());
    EXPECT_TRUE(same(out.read(), expected));
  }
}

TEST_F(Calls, ABadTagLeavesZerosOrInPlaceTheCiphertext) {
  const Gcm gcm(gpu, view(key));
  for (const Memory memory : {Memory::host, Memory::gpu}) {
    for (const std::size_t size : {0, 50, 70'000, 1'100'000}) {
      const Data text = random_data(size, 8);
      const Sealed sealed = openssl_encrypt("GCM", key, iv, text);
      Buffer buffer(gpu, memory, sealed.text);
      for (std::size_t byte = 0; byte < tag_bytes; byte += 5) {
        Data forged = sealed.tag;
        forged[byte] ^= 0x10;
        expect_refusal(Cause::invalid_tag, [&] {
          gcm.open(view(iv), {}, buffer.bytes(), forged.data(), buffer.data());
        });
        EXPECT_TRUE(same(buffer.read(), sealed.text));
      }
      Buffer other(gpu, memory, random_data(size, 9));
      EXPECT_FALSE(
          gcm.try_open(view(iv), view(iv), buffer.bytes(), sealed.tag.data(), other.data()));
      EXPECT_TRUE(same(other.read(), Data(size)));
      gcm.open(view(iv), {}, buffer.bytes(), sealed.tag.data(), buffer.data());
      EXPECT_TRUE(same(buffer.read(), text));
    }
  }
}

TEST_F(Calls, BadInputIsRefusedWithItsCause) {
  const Aes aes(gpu, view(key));
  const Gcm gcm(gpu, view(key));
  const Data counter(block_bytes);
  Data buffer = random_data(64, 9);
  const Data before = buffer;
  std::uint8_t* bytes = buffer.data();
  Buffer on_gpu(gpu, Memory::gpu, counter);

  expect_refusal(Cause::bad_key_length, [&] { const Aes odd(gpu, {bytes, 17}); });
  expect_refusal(Cause::bad_key_length, [&] { const Gcm odd(gpu, {}); });
  expect_refusal(Cause::bad_argument, [&] { const Aes odd(gpu, on_gpu.bytes()); });
  expect_refusal(Cause::unsupported, [&] { const Aes odd(gpu, view(key), "plain"); });
  expect_refusal(Cause::partial_block,
                 [&] { aes.apply(Mode::ecb, Direction::encrypt, {}, {bytes, 17}, bytes); });
  expect_refusal(Cause::bad_iv_length,
                 [&] { aes.apply(Mode::ctr, Direction::encrypt, view(iv), {bytes, 16}, bytes); });
  expect_refusal(Cause::bad_argument, [&] {
    aes.apply(Mode::ctr, Direction::encrypt, on_gpu.bytes(), {bytes, 16}, bytes);
  });
  expect_refusal(Cause::bad_argument, [&] {
    aes.apply(Mode::ctr, Direction::encrypt, view(counter), {bytes, 16}, nullptr);
  });
  expect_refusal(Cause::overlap, [&] {
    aes.apply(Mode::ctr, Direction::encrypt, view(counter), {bytes, 32}, bytes + 16);
  });
  expect_refusal(Cause::bad_iv_length, [&] { gcm.seal({}, {}, {bytes, 16}, bytes, bytes + 16); });
  expect_refusal(Cause::overlap, [&] { gcm.seal(view(iv), {}, {bytes, 32}, bytes, bytes + 31); });
  expect_refusal(Cause::overlap,
                 [&] { gcm.seal(view(iv), {bytes, 1}, {bytes, 32}, bytes, bytes + 32); });
  expect_refusal(Cause::too_long,
                 [&] { gcm.seal(view(iv), {}, {bytes, max_gcm_text_bytes + 1}, bytes, bytes); });
  EXPECT_EQ(buffer, before);
}

TEST_F(Calls, ThreadsAndStreamsShareOneKey) {
  const Gcm gcm(gpu, view(key));
  const auto work = [&](std::uint64_t seed) {
    const platform::OwnedStream stream(gpu);
    const Data nonce = random_data(12 + seed % 2, seed);
    Sealed expected{random_data(66'000 + seed, seed), {}};
    Buffer body(gpu, Memory::gpu, expected.text);
    Buffer tag(gpu, Memory::gpu, Data(tag_bytes));
    for (int i = 0; i < 5; ++i) {
      gcm.seal(view(nonce), {}, body.bytes(), body.data(), tag.data(), stream.get());
      expected = openssl_encrypt("GCM", key, nonce, expected.text);
    }
    EXPECT_TRUE(same(body.read(), expected.text));
    EXPECT_EQ(tag.read(), expected.tag);
  };
  std::array<std::future<void>, 4> threads;
  for (std::size_t i = 0; i < threads.size(); ++i) {
    threads[i] = std::async(std::launch::async, work, i);
  }
  for (auto& thread : threads) thread.get();
}

TEST_F(Calls, AKeyMayGoWhileItsWorkIsQueued) {
  const Data text = random_data(200'000, 10);
  const platform::OwnedStream stream(gpu);
  Buffer body(gpu, Memory::gpu, text);
  Buffer tag(gpu, Memory::gpu, Data(tag_bytes));
  Gcm(gpu, view(key)).seal(view(iv), {}, body.bytes(), body.data(), tag.data(), stream.get());
  const Gcm successor(gpu, view(random_data(16, 11)));
  EXPECT_EQ(tag.read(), openssl_encrypt("GCM", key, iv, text).tag);
}

}  // namespace
}  // namespace casemate::cipher::testing
