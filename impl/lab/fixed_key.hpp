// Times a work under one fixed key and under random keys.
#pragma once

#include "lab/statistics.hpp"
#include "lab/works.hpp"

namespace casemate::lab {

// Half of the samples are of each class, in a random order. Both classes get the fixed key's
// worst_text(). In a batch the fixed key is that of every message.
std::vector<Sample> sample_classes(platform::Gpu& gpu, const Work& work, std::size_t count,
                                   Random& random);

}  // namespace casemate::lab
