// The adapter's line loop: one reply for each line, whatever the line holds.
#pragma once

#include <exception>
#include <iosfwd>
#include <vector>

#include "adapter/profile.hpp"
#include "platform/gpu.hpp"

namespace casemate::adapter {

// {"error": code, "message": cause}
Json error_reply(const std::exception& error);

// Answers "hello" and the profiles' operations until the input ends or the output is closed.
// The hello allows so many `instances` of this program at once.
void serve(const platform::Properties& gpu, unsigned instances,
           const std::vector<Profile>& profiles, std::istream& in, std::ostream& out);

}  // namespace casemate::adapter
