#include "lab/exercise.hpp"

#include "cipher/tables.hpp"
#include "lab/rig.hpp"

namespace casemate::lab {
namespace {

void run_once(platform::Gpu& gpu, const Work& work, std::string_view input, Random& random) {
  const auto make = [&](std::size_t size) {
    return input == "zero" ? Data(size) : random_data(random, size);
  };
  const Data iv = make(work.iv_size);
  Data keys = make(work.key_size * work.messages);
  Data texts = make(work.size * work.messages);
  if (input == "worst") {
    keys.resize(work.key_size);
    texts = repeated(worst_text(work, keys, iv), work.messages);
    keys = repeated(keys, work.messages);
  }
  Rig rig(gpu, work, iv, texts);
  rig.run(keys.data());
  rig.check();
}

}  // namespace

void exercise(platform::Gpu& gpu, std::string_view input) {
  if (input != "zero" && input != "random" && input != "worst") {
    throw Error(Cause::bad_argument,
                "the input is zero, random or worst, not '" + std::string(input) + "'");
  }
  platform::Properties lesser = gpu.properties();
  lesser.bit_matrix = false;
  platform::Gpu& without_matrix = platform::open_as(lesser);

  Random random;  // NOLINT(bugprone-random-generator-seed): every run is to be the same
  for (const Work& work : control_works()) run_once(gpu, work, input, random);
  for (const std::string& tables : cipher::all_tables(gpu)) {
    if (tables == cipher::default_tables) continue;  // another name for one of the shapes
    for (const Work& work : shipped_works(gpu, tables)) {
      run_once(gpu, work, input, random);
      if (work.call == Call::gcm && gpu.properties().bit_matrix) {
        run_once(without_matrix, work, input, random);
      }
    }
  }
}

}  // namespace casemate::lab
