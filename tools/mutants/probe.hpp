// For the control's copies of the sources. Check N sets byte N of the file CASEMATE_PROBES
// whenever its removal would have made a difference.

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

namespace probe {

inline void note(int number) {
  static const int file = open(std::getenv("CASEMATE_PROBES"), O_WRONLY | O_CLOEXEC);
  if (pwrite(file, "1", 1, number) != 1) std::abort();
}

constexpr bool value(int number, bool if_removed, bool actual) {
  if (actual != if_removed) note(number);
  return actual;
}

template <class Call>
void call(int number, const Call& check) {
  try {
    check();
  } catch (...) {
    note(number);
    throw;
  }
}

}  // namespace probe
