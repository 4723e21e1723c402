#include "adapter/options.hpp"

#include <algorithm>
#include <charconv>
#include <string>

namespace casemate::adapter {
namespace {

using platform::Properties;

constexpr std::size_t kib = 1024;
constexpr unsigned most_simulated_multiprocessors = 1024;

class Option {
 public:
  Option(std::string_view name, std::string_view value) : name_(name), value_(value) {}

  [[nodiscard]] bool is(std::string_view name) const { return name_ == name; }

  [[nodiscard]] unsigned up_to(std::size_t most) const {
    const std::string wanted = "a number from 1 to " + std::to_string(most);
    const unsigned value = number(wanted);
    if (value < 1 || value > most) refuse(wanted);
    return value;
  }

  [[nodiscard]] unsigned one_of(const std::vector<unsigned>& choices) const {
    std::string wanted;
    for (const unsigned choice : choices) {
      wanted += (wanted.empty() ? "" : " or ") + std::to_string(choice);
    }
    const unsigned value = number(wanted);
    if (std::find(choices.begin(), choices.end(), value) == choices.end()) refuse(wanted);
    return value;
  }

 private:
  [[nodiscard]] unsigned number(const std::string& wanted) const {
    unsigned value = 0;
    const char* const end = value_.data() + value_.size();
    const auto [rest, error] = std::from_chars(value_.data(), end, value);
    if (error != std::errc() || rest != end) refuse(wanted);
    return value;
  }

  [[noreturn]] void refuse(const std::string& wanted) const {
    throw Error(Cause::bad_argument,
                "on this hardware " + name_ + " takes " + wanted + ", not '" + value_ + "'");
  }

  std::string name_;
  std::string value_;
};

}  // namespace

Properties apply_options(Properties properties, const std::vector<std::string_view>& words) {
  using Choices = std::vector<unsigned>;
  const Properties real = properties;
  const bool simulated = real.backend == platform::Backend::cpu;
  for (std::size_t i = 0; i < words.size(); i += 2) {
    const Option option(words[i], i + 1 < words.size() ? words[i + 1] : "");
    if (option.is("--wave-size")) {
      properties.wave_size = option.one_of(simulated ? Choices{32, 64} : Choices{real.wave_size});
    } else if (option.is("--banks")) {
      properties.banks = option.one_of({0, 32, 64});
    } else if (option.is("--shared-kib")) {
      properties.shared_bytes = option.up_to(real.shared_bytes / kib) * kib;
    } else if (option.is("--bit-matrix")) {
      properties.bit_matrix =
          option.one_of(simulated || real.bit_matrix ? Choices{0, 1} : Choices{0}) == 1;
    } else if (option.is("--multiprocessors")) {
      properties.multiprocessors =
          option.up_to(simulated ? most_simulated_multiprocessors : real.multiprocessors);
    } else {
      throw Error(Cause::bad_argument,
                  "there is no option '" + std::string(words[i]) + "'; see --help");
    }
  }
  if (!words.empty()) properties.name += ", run with";
  for (const std::string_view word : words) properties.name.append(" ").append(word);
  return properties;
}

}  // namespace casemate::adapter
