// The correlation test of "Scatter-and-Gather Revisited", section 5.1.
#pragma once

#include "lab/data.hpp"
#include "lab/statistics.hpp"
#include "lab/subject.hpp"

namespace casemate::lab {

struct Finding {
  Data last_key;                                       // what the test tries to find
  std::vector<std::vector<Correlation>> correlations;  // for each of its bytes, and each guess
  unsigned recovered;
  u32 least_latency;
  u32 median_latency;
  u32 most_latency;
};

class CorrelationTest {
 public:
  CorrelationTest(platform::Gpu& gpu, u32 trials, Random& random);

  // Makes a new key. Throws if what was timed did not give that key's ciphertexts.
  Finding run(const Recipe& recipe);

 private:
  void launch(const kernels::Kernel<TrialsArgument>& kernel, const TrialsArgument& argument) const;

  platform::Gpu& gpu_;
  u32 trials_;
  Random& random_;
  Data plaintext_;
  platform::Allocation in_;
  platform::Allocation out_;
  platform::Allocation latencies_;
  platform::Allocation inverse_sbox_;
};

}  // namespace casemate::lab
