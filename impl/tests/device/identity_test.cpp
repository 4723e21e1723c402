#include "device/identity.hpp"

#include <gtest/gtest.h>
#include <sys/stat.h>

#include <cstdlib>
#include <fstream>
#include <future>

#include "platform/error.hpp"
#include "wire/crypto.hpp"

namespace casemate::device {
namespace {

namespace fs = std::filesystem;

class IdentityFile : public testing::Test {
 protected:
  void SetUp() override {
    std::string name = testing::TempDir() + "casemate-XXXXXX";
    ASSERT_NE(mkdtemp(name.data()), nullptr);
    folder = name;
    home = folder / "new" / "home";
    file = home / "identity";
  }
  void TearDown() override { fs::remove_all(folder); }

  [[nodiscard]] std::string open() const { return Identity::open(home).certificate().pem(); }

  [[nodiscard]] std::string contents() const {
    std::ifstream in(file, std::ios::binary);
    return {std::istreambuf_iterator<char>(in), {}};
  }
  void store(const std::string& bytes) const { std::ofstream(file, std::ios::binary) << bytes; }

  void expect_refusal(const char* reason) const {
    try {
      Identity::open(home);
      ADD_FAILURE() << "no refusal; wanted: " << reason;
    } catch (const Error& error) {
      EXPECT_EQ(error.cause(), Cause::bad_identity);
      EXPECT_PRED_FORMAT2(testing::IsSubstring, reason, error.what());
      EXPECT_PRED_FORMAT2(testing::IsSubstring, file.c_str(), error.what());
    }
  }

  fs::path folder;
  fs::path home;
  fs::path file;
};

TEST_F(IdentityFile, IsMadeOnceAndIsPrivate) {
  const std::string first = open();
  EXPECT_EQ(open(), first);
  EXPECT_EQ(fs::status(home).permissions(), fs::perms::owner_all);
  EXPECT_EQ(fs::status(file).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  fs::remove(file);
  EXPECT_NE(open(), first);
}

TEST_F(IdentityFile, HasTheDocumentedFormat) {
  Identity::open(home);
  const wire::Secret seed(wire::Array<32>{1, 2, 3});
  const wire::Buffer start = wire::concat({std::string_view("casemate-ek\r\n\x1a\0\1", 16), seed});
  const wire::Buffer whole = wire::concat({start, wire::sha256(start)});
  store({whole.begin(), whole.end()});
  EXPECT_EQ(open(), Identity(seed).certificate().pem());
}

TEST_F(IdentityFile, RacersGetOneKeyAndLeaveOneFile) {
  for (int round = 0; round < 10; ++round) {
    fs::remove_all(home);
    std::vector<std::future<std::string>> racers(6);
    for (auto& racer : racers) racer = std::async(std::launch::async, [&] { return open(); });
    for (auto& racer : racers) {
      const std::string theirs = racer.get();
      EXPECT_EQ(theirs, open());
    }
    EXPECT_EQ(std::distance(fs::directory_iterator(home), {}), 1);
  }
}

TEST_F(IdentityFile, DamageIsNamedAndNeverOverwritten) {
  Identity::open(home);
  const std::string good = contents();
  std::vector<std::string> damaged{"", good.substr(0, 40), good + "\n"};
  for (const std::size_t at : {0, 16, 47, 79})
    damaged.emplace_back(good)[at] = good[at] == 0 ? 1 : 0;
  for (const std::string& bytes : damaged) {
    store(bytes);
    expect_refusal("damaged");
    EXPECT_EQ(contents(), bytes);
  }
  store(good.substr(0, 15) + "\2 and a longer format");
  expect_refusal("version 2");
}

TEST_F(IdentityFile, MustBeAPrivateRegularFile) {
  Identity::open(home);
  fs::permissions(file, fs::perms::group_read, fs::perm_options::add);
  expect_refusal("0600");
  fs::remove(file);
  ASSERT_EQ(mkfifo(file.c_str(), 0600), 0);
  expect_refusal("not a regular file");
  fs::remove(file);
  fs::create_symlink(folder / "missing", file);
  expect_refusal("link to nothing");
  fs::remove_all(home);
  std::ofstream(home) << "a file";
  expect_refusal("Not a directory (CASEMATE_HOME can name another folder)");
}

}  // namespace
}  // namespace casemate::device
