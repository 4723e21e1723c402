#include "lab/statistics.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "lab/data.hpp"

namespace casemate::lab {
namespace {

Random seeded(std::uint64_t seed) { return Random(seed); }

Correlation correlate(const std::vector<unsigned>& x, const std::vector<unsigned>& y) {
  Moments moments{};
  for (std::size_t i = 0; i < x.size(); ++i) moments.add(x[i], y[i]);
  return pearson(moments);
}

TEST(Pearson, KnownValues) {
  EXPECT_EQ(correlate({1, 2, 3}, {10, 20, 30}), 1.0);
  EXPECT_EQ(correlate({1, 2, 3}, {30, 20, 10}), -1.0);
  EXPECT_EQ(correlate({1, 2, 3, 4, 5}, {2, 1, 4, 3, 5}), 0.8);
}

TEST(Pearson, AConstantSideIsUndefined) {
  EXPECT_EQ(correlate({7, 7, 7}, {1, 2, 3}), std::nullopt);
  EXPECT_EQ(correlate({1, 2, 3}, {7, 7, 7}), std::nullopt);
  EXPECT_EQ(correlate({}, {}), std::nullopt);
}

TEST(Pearson, SeesOneOddTrialInAMillion) {
  std::vector<unsigned> latencies(1'000'000, 1023);
  EXPECT_EQ(correlate(latencies, latencies), std::nullopt);
  latencies[5] = 1022;
  EXPECT_EQ(correlate(latencies, latencies), 1.0);
}

TEST(BestGuess, TiesAndUndefinedValuesNeverWin) {
  const Correlation none;
  EXPECT_EQ(best_guess({0.1, 0.9, none, -0.95}), 1U);
  EXPECT_EQ(best_guess({none, -0.2}), 1U);
  EXPECT_EQ(best_guess({0.9, 0.1, 0.9}), std::nullopt);
  EXPECT_EQ(best_guess({none, none}), std::nullopt);
  EXPECT_EQ(best_guess({none}), std::nullopt);
}

// The most entries that share a bank, when 32 lanes read a plain table.
unsigned conflicts(const Data& ciphertexts, unsigned guess) {
  static const Data inverse = last_round_indices(cipher::Direction::encrypt);
  std::array<unsigned, 32> rows{};
  for (const std::uint8_t byte : ciphertexts) {
    const unsigned index = inverse[byte ^ guess];
    rows[index % 32] |= 1U << index / 32;
  }
  unsigned most = 0;
  for (const unsigned read : rows) most = std::max<unsigned>(most, __builtin_popcount(read));
  return most;
}

// Whether a key byte is found from times of `cost` for each conflict, plus noise.
bool recovers(unsigned cost, Random& random) {
  const unsigned key = random() % 256;
  std::vector<Moments> sums(256);
  for (int trial = 0; trial < 200; ++trial) {
    const Data ciphertexts = random_data(random, 32);
    const auto time = [&](unsigned guess) {
      return (cost == 0 ? 0 : cost * conflicts(ciphertexts, guess)) + random() % 3;
    };
    const auto observed = time(key);
    for (unsigned guess = 0; guess < 256; ++guess) sums[guess].add(observed, time(guess));
  }
  std::vector<Correlation> correlations(256);
  std::transform(sums.begin(), sums.end(), correlations.begin(), pearson);
  return best_guess(correlations) == key;
}

TEST(BestGuess, FindsAKeyInBankConflictsAndNoneInNoise) {
  Random random = seeded(1);
  unsigned with_conflicts = 0;
  unsigned without = 0;
  for (int byte = 0; byte < 16; ++byte) {
    with_conflicts += recovers(2, random) ? 1 : 0;
    without += recovers(0, random) ? 1 : 0;
  }
  EXPECT_EQ(with_conflicts, 16U);
  EXPECT_LE(without, 2U);
}

TEST(Welch, KnownValue) {
  // Means 2 and 7, and variances 1 and 20/3.
  const Comparison found =
      welch({{true, 1}, {false, 4}, {true, 2}, {false, 6}, {true, 3}, {false, 8}, {false, 10}}, 1);
  EXPECT_DOUBLE_EQ(found.difference, -5);
  EXPECT_DOUBLE_EQ(found.error, std::sqrt(2.0));
  EXPECT_DOUBLE_EQ(found.t, -5 / std::sqrt(2.0));
  EXPECT_DOUBLE_EQ(found.mean, 34.0 / 7);
}

TEST(Welch, ConstantTimesDoNotDiffer) {
  EXPECT_EQ(welch({{true, 5}, {true, 5}, {false, 5}, {false, 5}}, 0.9).t, 0);
}

TEST(Welch, NeedsBothClasses) {
  EXPECT_THROW(welch({}, 0.9), Error);
  EXPECT_THROW(welch({{true, 1}, {true, 2}, {false, 3}, {false, 4}}, 0.5), Error);
}

// Calls of 10 microseconds, of which one in a hundred is interrupted.
std::vector<Sample> noisy_calls(double leak, Random& random) {
  std::vector<Sample> samples(5000);
  for (Sample& sample : samples) {
    sample.fixed = random() % 2 == 0;
    const std::uint64_t noise = random() % 1000 + (random() % 100 == 0 ? 1'000'000 : 0);
    sample.time = 10'000 + static_cast<double>(noise) + (sample.fixed ? leak : 0);
  }
  return samples;
}

TEST(Welch, CroppingUncoversASmallLeak) {
  Random random = seeded(2);
  const std::vector<Sample> samples = noisy_calls(100, random);
  EXPECT_LT(std::abs(welch(samples, 1).t), 4.5);
  EXPECT_GT(welch(samples, 0.9).t, 4.5);
}

TEST(Welch, RemovingDriftUncoversASmallLeak) {
  Random random = seeded(4);
  std::vector<Sample> samples = noisy_calls(100, random);
  for (std::size_t i = 2000; i < 4000; ++i) samples[i].time += 10'000;
  EXPECT_LT(std::abs(welch(samples, 0.9).t), 4.5);
  EXPECT_GT(welch(without_drift(samples), 0.9).t, 4.5);
}

TEST(Welch, WithNoLeakTIsStandardNormal) {
  Random random = seeded(3);
  constexpr int runs = 200;
  double squares = 0;
  for (int run = 0; run < runs; ++run) {
    squares += std::pow(welch(without_drift(noisy_calls(0, random)), 0.9).t, 2);
  }
  EXPECT_NEAR(squares / runs, 1, 0.3);
}

}  // namespace
}  // namespace casemate::lab
