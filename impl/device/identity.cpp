#include "device/identity.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <system_error>

#include "platform/error.hpp"
#include "wire/crypto.hpp"

namespace casemate::device {
namespace {

namespace fs = std::filesystem;

using Magic = std::array<char, 15>;
constexpr Magic file_magic{"casemate-ek\r\n\x1a"};  // shows a transfer as text
constexpr std::uint8_t file_version = 1;

// The file, byte for byte.
struct Record {
  Magic magic{};
  std::uint8_t version = 0;
  wire::Secret seed;
  wire::Digest checksum{};

  [[nodiscard]] wire::Digest digest() const {
    return wire::sha256({reinterpret_cast<const std::uint8_t*>(this), offsetof(Record, checksum)});
  }
};
static_assert(sizeof(Record) == 80);

[[noreturn]] void fail(const fs::path& path, const std::string& reason) {
  throw Error(Cause::bad_identity, "device identity " + path.string() + ": " + reason);
}

[[noreturn]] void fail_call(const fs::path& path, const char* action, int error) {
  fail(path, std::string("cannot ") + action + ": " + std::generic_category().message(error) +
                 " (CASEMATE_HOME can name another folder)");
}

class File {
 public:
  explicit File(int descriptor) : descriptor_(descriptor) {}
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() {
    if (is_open()) close(descriptor_);
  }

  [[nodiscard]] bool is_open() const { return descriptor_ >= 0; }
  [[nodiscard]] int get() const { return descriptor_; }

 private:
  int descriptor_;
};

// Nothing if there is no such file.
std::optional<wire::Secret> read_seed(const fs::path& path) {
  const File file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));  // a FIFO would block
  if (!file.is_open() && errno == ENOENT) return std::nullopt;
  struct stat status = {};
  if (!file.is_open() || fstat(file.get(), &status) != 0) fail_call(path, "open it", errno);
  if (!S_ISREG(status.st_mode)) fail(path, "it is not a regular file");
  if (status.st_uid != geteuid()) fail(path, "it belongs to another user");
  if ((status.st_mode & 077U) != 0) {
    fail(path, "other users have access to it; its mode must be 0600");
  }

  Record record;
  const ssize_t size = read(file.get(), &record, sizeof record);
  if (size < 0) fail_call(path, "read it", errno);
  const bool ours = size > ssize_t{sizeof(Magic)} && record.magic == file_magic;
  if (ours && record.version != file_version) {
    fail(path, "it has version " + std::to_string(record.version) + ", and this build reads " +
                   std::to_string(file_version));
  }
  if (!ours || status.st_size != sizeof record || record.checksum != record.digest()) {
    fail(path, "it is damaged; restore it, or move it away to get a new identity");
  }
  return record.seed;
}

void make_home(const fs::path& home, const fs::path& path) {
  std::error_code error;
  if (fs::create_directories(home, error)) fs::permissions(home, fs::perms::owner_all, error);
  if (error) fail_call(path, "make its folder", error.value());
}

// The file appears whole or not at all. Unlike rename, link never replaces a rival's file.
void create(const fs::path& home, const fs::path& path) {
  Record record{file_magic, file_version, wire::random_secret(), {}};
  record.checksum = record.digest();

  std::string draft = path.string() + ".XXXXXX";
  const File file(mkostemp(draft.data(), O_CLOEXEC));
  if (!file.is_open()) fail_call(path, "create it", errno);
  errno = ENOSPC;  // a short write sets none
  const bool stored = write(file.get(), &record, sizeof record) == sizeof record &&
                      fsync(file.get()) == 0 &&
                      (link(draft.c_str(), path.c_str()) == 0 || errno == EEXIST);
  const int error = errno;
  unlink(draft.c_str());
  if (!stored) fail_call(path, "write it", error);

  const File folder(::open(home.c_str(), O_RDONLY | O_CLOEXEC | O_DIRECTORY));
  if (!folder.is_open() || fsync(folder.get()) != 0) fail_call(path, "sync its folder", errno);
}

}  // namespace

fs::path default_home() {
  const char* home = std::getenv("CASEMATE_HOME");
  if (home != nullptr && *home != '\0') return home;
  home = std::getenv("HOME");
  if (home != nullptr && *home != '\0') return fs::path(home) / ".casemate";
  throw Error(Cause::bad_identity, "the device's identity has no folder: set CASEMATE_HOME");
}

Identity Identity::open(const fs::path& home) {
  const fs::path path = home / "identity";
  std::optional<wire::Secret> seed = read_seed(path);
  if (!seed) {
    make_home(home, path);
    create(home, path);
    seed = read_seed(path);
  }
  if (!seed) fail(path, "it is a link to nothing");
  return Identity(*seed);
}

Identity::Identity(const wire::Secret& seed)
    : key_(seed), certificate_(key_.certify_self("Casemate software endorsement key")) {}

}  // namespace casemate::device
