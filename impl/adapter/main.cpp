// casemate-adapter: this implementation, as the conformance runner sees it.
#include <algorithm>
#include <fstream>
#include <iostream>

#include "adapter/cipher_profile.hpp"
#include "adapter/device_profile.hpp"
#include "adapter/options.hpp"
#include "adapter/runtime_profile.hpp"
#include "adapter/server.hpp"

namespace {

// Adapters share nothing but a log, so several may run at once. These bound their memory, and the
// contexts among which a GPU must switch.
constexpr unsigned cpu_instances = 4;
constexpr unsigned gpu_instances = 4;

constexpr const char* usage =
    "usage: casemate-adapter [--log FILE | --geometry JSON] [OPTION NUMBER]...\n"
    "Answers the JSON Lines requests of casemate-conform on its standard input and output.\n"
    "CASEMATE_BACKEND (cuda, hip or cpu) picks the back end.\n"
    "  --log FILE            be a small debug device, and append each of its states to FILE\n"
    "  --geometry JSON       give the device other sizes, such as {\"page_bytes\":65536}\n"
    "The other options run it as another GPU:\n"
    "  --wave-size 32|64     lanes in a wave; only the CPU can change it\n"
    "  --banks 0|32|64       banks of shared memory; 0 stands for an unknown number\n"
    "  --shared-kib N        the most shared memory that a block may use\n"
    "  --bit-matrix 0|1      whether GHASH may multiply bit matrices\n"
    "  --multiprocessors N   how many the work is divided among\n";

// Takes an option and its value out of the words. The value is empty if the option is not there.
std::string take(std::vector<std::string_view>& words, const std::string& name,
                 const std::string& wanted) {
  const auto option = std::find(words.begin(), words.end(), name);
  if (option == words.end()) return {};
  std::string value(option + 1 != words.end() ? option[1] : "");
  if (value.empty()) throw std::runtime_error(name + " takes " + wanted);
  words.erase(option, option + 2);
  return value;
}

// With no path, the stream is not open.
std::ofstream open_log(const std::string& path) {
  if (path.empty()) return {};
  std::ofstream log(path, std::ios::app);
  if (!log) throw std::runtime_error("--log takes a file that can be written, not '" + path + "'");
  return log;
}

}  // namespace

int main(int argc, char** argv) {
  using namespace casemate;
  try {
    std::vector<std::string_view> words(argv + 1, argv + argc);
    if (!words.empty() && words[0] == "--help") {
      std::cout << usage;
      return 0;
    }
    std::ios::sync_with_stdio(false);
    std::ofstream log = open_log(take(words, "--log", "a file"));
    const std::string geometry = take(words, "--geometry", "a JSON object");
    platform::Gpu& real = platform::open();
    platform::Gpu& gpu =
        words.empty() ? real : platform::open_as(adapter::apply_options(real.properties(), words));
    const bool on_cpu = gpu.properties().backend == platform::Backend::cpu;
    const unsigned instances = on_cpu ? cpu_instances : gpu_instances;
    adapter::serve(gpu.properties(), log.is_open() ? 1 : instances,
                   {adapter::cipher_profile(gpu),
                    adapter::device_profile(gpu, log.is_open() ? &log : nullptr, geometry),
                    adapter::runtime_profile()},
                   std::cin, std::cout);
  } catch (const std::exception& error) {
    std::cerr << "casemate-adapter: " << error.what() << '\n';
    return 2;
  }
  return 0;
}
