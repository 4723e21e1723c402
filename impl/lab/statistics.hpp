// The statistics of the two timing tests.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "lab/moments.hpp"

namespace casemate::lab {

// Undefined if either side is constant.
using Correlation = std::optional<double>;

Correlation pearson(const Moments& moments);

// The guess that correlates better than every other. A tie has no winner.
std::optional<std::size_t> best_guess(const std::vector<Correlation>& correlations);

struct Sample {
  bool fixed;  // the class: a fixed key, or a random one
  double time;
};

// Subtracts from each time the median of its neighbours, whatever their class. A host's speed
// wanders by more than a leak would show.
std::vector<Sample> without_drift(std::vector<Sample> samples);

struct Comparison {
  double t;           // Welch's, of the fixed class against the random one
  double difference;  // of their means
  double error;       // the standard error of that difference
  double mean;        // of both
};

// Compares the classes over the fastest `share` of all samples, and any that tie with those.
// Throws Cause::bad_argument if that leaves a class fewer than two.
Comparison welch(const std::vector<Sample>& samples, double share);

}  // namespace casemate::lab
