#include "lab/statistics.hpp"

#include <algorithm>
#include <cmath>

#include "platform/error.hpp"

namespace casemate::lab {
namespace {

// The covariance times the count squared, without rounding before the subtraction.
double spread(Moments::Sum count, Moments::Sum a, Moments::Sum b, Moments::Sum ab) {
  return static_cast<double>(__int128{count} * ab - __int128{a} * b);
}

// Welford's method.
struct Summary {
  void add(double value) {
    const double step = value - mean;
    mean += step / ++count;
    squares += step * (value - mean);
  }

  [[nodiscard]] double variance_of_mean() const { return squares / (count - 1) / count; }

  double count = 0;
  double mean = 0;
  double squares = 0;
};

std::vector<double> sorted_times(const Sample* samples, std::size_t count) {
  std::vector<double> times(count);
  std::transform(samples, samples + count, times.begin(), [](Sample one) { return one.time; });
  std::sort(times.begin(), times.end());
  return times;
}

}  // namespace

Correlation pearson(const Moments& moments) {
  const auto& [count, x, y, xx, yy, xy] = moments;
  const double variances = spread(count, x, x, xx) * spread(count, y, y, yy);
  if (variances == 0) return std::nullopt;
  return spread(count, x, y, xy) / std::sqrt(variances);
}

std::optional<std::size_t> best_guess(const std::vector<Correlation>& correlations) {
  const auto best = std::max_element(correlations.begin(), correlations.end());
  if (best == correlations.end() || !*best) return std::nullopt;
  if (std::count(correlations.begin(), correlations.end(), *best) > 1) return std::nullopt;
  return best - correlations.begin();
}

std::vector<Sample> without_drift(std::vector<Sample> samples) {
  constexpr std::size_t neighbours = 50;
  for (std::size_t first = 0; first < samples.size(); first += neighbours) {
    const std::size_t count = std::min(neighbours, samples.size() - first);
    const double median = sorted_times(&samples[first], count)[count / 2];
    for (std::size_t i = first; i < first + count; ++i) samples[i].time -= median;
  }
  return samples;
}

Comparison welch(const std::vector<Sample>& samples, double share) {
  const std::vector<double> times = sorted_times(samples.data(), samples.size());
  const auto kept = static_cast<std::size_t>(share * static_cast<double>(times.size()));

  Summary fixed;
  Summary random;
  Summary both;
  for (const Sample& sample : samples) {
    if (kept == 0 || sample.time > times.at(kept - 1)) continue;
    (sample.fixed ? fixed : random).add(sample.time);
    both.add(sample.time);
  }
  if (fixed.count < 2 || random.count < 2) {
    throw Error(Cause::bad_argument, "a t-test needs two samples of each class");
  }
  const double difference = fixed.mean - random.mean;
  const double error = std::sqrt(fixed.variance_of_mean() + random.variance_of_mean());
  return {difference == 0 ? 0 : difference / error, difference, error, both.mean};
}

}  // namespace casemate::lab
