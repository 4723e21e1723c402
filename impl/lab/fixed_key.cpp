#include "lab/fixed_key.hpp"

#include <algorithm>

#include "lab/rig.hpp"

namespace casemate::lab {

std::vector<Sample> sample_classes(platform::Gpu& gpu, const Work& work, std::size_t count,
                                   Random& random) {
  const Data key = random_data(random, work.key_size);
  const Data iv = random_data(random, work.iv_size);
  Rig rig(gpu, work, iv, repeated(worst_text(work, key, iv), work.messages));

  std::vector<Sample> samples(count);
  for (std::size_t i = 0; i < count; ++i) samples[i].fixed = i % 2 == 0;
  std::shuffle(samples.begin(), samples.end(), random);

  // All keys are laid out first, so that the timed loop never looks at a sample's class.
  const Data fixed = repeated(key, work.messages);
  Data keys = random_data(random, fixed.size() * count);
  for (std::size_t i = 0; i < count; ++i) {
    if (samples[i].fixed) std::copy(fixed.begin(), fixed.end(), &keys[i * fixed.size()]);
  }

  const std::size_t warm_up = count / 50;
  for (std::size_t i = 0; i < warm_up; ++i) rig.run(&keys[i * fixed.size()]);
  for (std::size_t i = 0; i < count; ++i) samples[i].time = rig.run(&keys[i * fixed.size()]);
  rig.check();
  return samples;
}

}  // namespace casemate::lab
