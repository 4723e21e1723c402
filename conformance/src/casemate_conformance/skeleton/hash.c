// SHAKE128 (FIPS 202) makes the large inputs, and SHA-256 (FIPS 180-4) stands for large outputs.
#include <string.h>

#include "adapter.h"

static uint64_t left(uint64_t lane, unsigned bits) { return lane << bits | lane >> (-bits & 63U); }

static void keccak(uint64_t lanes[25]) {
  unsigned feedback = 1;  // the register that yields the round constants
  for (int round = 0; round < 24; ++round) {
    uint64_t parity[5] = {0};
    uint64_t moved[25];
    for (int i = 0; i < 25; ++i) parity[i % 5] ^= lanes[i];
    for (int i = 0; i < 25; ++i) lanes[i] ^= parity[(i + 4) % 5] ^ left(parity[(i + 1) % 5], 1);
    moved[0] = lanes[0];
    for (unsigned t = 0, x = 1, y = 0; t < 24; ++t) {
      const unsigned new_y = (2 * x + 3 * y) % 5;
      moved[y + 5 * new_y] = left(lanes[x + 5 * y], (t + 1) * (t + 2) / 2 % 64);
      x = y;
      y = new_y;
    }
    for (int i = 0; i < 25; ++i) {
      const uint64_t* const row = moved + (i - i % 5);
      lanes[i] = moved[i] ^ (~row[(i + 1) % 5] & row[(i + 2) % 5]);
    }
    for (unsigned j = 0; j < 7; ++j) {
      lanes[0] ^= (uint64_t)(feedback & 1) << ((1U << j) - 1);
      feedback = feedback << 1 ^ (feedback >> 7) * 0x171;
    }
  }
}

void shake128(Bytes seed, Bytes out) {
  enum { RATE = 168 };
  uint64_t lanes[25] = {0};
  for (size_t i = 0; i <= seed.size; ++i) {
    if (i > 0 && i % RATE == 0) keccak(lanes);
    lanes[i % RATE / 8] ^= (uint64_t)(i < seed.size ? seed.data[i] : 0x1f) << i % 8 * 8;
  }
  lanes[RATE / 8 - 1] ^= (uint64_t)0x80 << 56;
  for (size_t i = 0; i < out.size; ++i) {
    if (i % RATE == 0) keccak(lanes);
    out.data[i] = (uint8_t)(lanes[i % RATE / 8] >> i % 8 * 8);
  }
}

static uint32_t right(uint32_t word, unsigned bits) { return word >> bits | word << (32 - bits); }

// The schedule begins with the block.
static void compress(uint32_t state[8], uint32_t schedule[64]) {
  static const uint32_t constants[64] = {
      0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4,
      0xab1c5ed5, 0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe,
      0x9bdc06a7, 0xc19bf174, 0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f,
      0x4a7484aa, 0x5cb0a9dc, 0x76f988da, 0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7,
      0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967, 0x27b70a85, 0x2e1b2138, 0x4d2c6dfc,
      0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85, 0xa2bfe8a1, 0xa81a664b,
      0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070, 0x19a4c116,
      0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
      0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7,
      0xc67178f2};
  for (int t = 16; t < 64; ++t) {
    const uint32_t x = schedule[t - 15], y = schedule[t - 2];
    schedule[t] = schedule[t - 16] + (right(x, 7) ^ right(x, 18) ^ x >> 3) + schedule[t - 7] +
                  (right(y, 17) ^ right(y, 19) ^ y >> 10);
  }
  uint32_t v[8];
  memcpy(v, state, sizeof v);
  for (int t = 0; t < 64; ++t) {
    const uint32_t a = v[0], e = v[4];
    const uint32_t sum = v[7] + (right(e, 6) ^ right(e, 11) ^ right(e, 25)) +
                         ((e & v[5]) ^ (~e & v[6])) + constants[t] + schedule[t];
    const uint32_t majority = (a & v[1]) ^ (a & v[2]) ^ (v[1] & v[2]);
    memmove(v + 1, v, 7 * sizeof *v);
    v[4] += sum;
    v[0] = sum + (right(a, 2) ^ right(a, 13) ^ right(a, 22)) + majority;
  }
  for (int i = 0; i < 8; ++i) state[i] += v[i];
}

void sha256(Bytes in, uint8_t out[32]) {
  uint32_t state[8] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                       0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
  uint32_t schedule[64] = {0};
  const size_t padded = (in.size + 8) / 64 * 64 + 64;
  for (size_t i = 0; i < padded; ++i) {
    uint8_t byte = i < in.size ? in.data[i] : 0;
    if (i == in.size) byte = 0x80;
    if (i >= padded - 8) byte = (uint8_t)((uint64_t)in.size * 8 >> (padded - 1 - i) * 8);
    schedule[i % 64 / 4] = schedule[i % 64 / 4] << 8 | byte;
    if (i % 64 == 63) compress(state, schedule);
  }
  for (unsigned i = 0; i < 32; ++i) out[i] = (uint8_t)(state[i / 4] >> (24 - i % 4 * 8));
}
