// casemate-adapter: this implementation, as the conformance runner sees it.
#include <iostream>

#include "adapter/cipher_profile.hpp"
#include "adapter/device_profile.hpp"
#include "adapter/server.hpp"

namespace {

constexpr const char* usage =
    "usage: casemate-adapter\n"
    "Answers the JSON Lines requests of casemate-conform on its standard input and output.\n"
    "CASEMATE_BACKEND (cuda, hip or cpu) picks the back end.\n";

}  // namespace

int main(int argc, char** argv) {
  using namespace casemate;
  if (argc > 1) {
    const bool asked = std::string_view(argv[1]) == "--help";
    (asked ? std::cout : std::cerr) << usage;
    return asked ? 0 : 2;
  }
  try {
    std::ios::sync_with_stdio(false);
    platform::Gpu& gpu = platform::open();
    adapter::serve(gpu.properties(), {adapter::cipher_profile(gpu), adapter::device_profile(gpu)},
                   std::cin, std::cout);
  } catch (const std::exception& error) {
    std::cerr << "casemate-adapter: " << error.what() << '\n';
    return 2;
  }
  return 0;
}
