#include "gpucheck/os/files.hpp"

#include <sys/stat.h>

#include "support/catch.hpp"
#include "support/scratch.hpp"

using namespace gpucheck;

TEST_CASE("an output file is replaced atomically", "[os]") {
  const test::Scratch folder;
  const std::string path = folder.write("run.json", "old");
  std::filesystem::create_symlink(path, folder.path("link"));
  const os::OutputFile file(folder.path("link"));
  CHECK(test::contents_of(path) == "old");
  file.write("new");
  CHECK(test::contents_of(path) == "new");
  CHECK(std::filesystem::is_symlink(folder.path("link")));
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 2);
}

TEST_CASE("an unwritable output is rejected up front", "[os]") {
  const test::Scratch folder;
  CHECK_THROWS_AS(os::OutputFile(folder.path("missing/run.json")), std::system_error);
  CHECK_THROWS_AS(os::OutputFile(folder.path()), std::system_error);
  CHECK_THROWS_AS(os::OutputFile(""), std::system_error);
}

TEST_CASE("reading does not block on a FIFO with no writer, and stops at its limit", "[os]") {
  const test::Scratch folder;
  REQUIRE(::mkfifo(folder.path("fifo").c_str(), 0600) == 0);
  CHECK(os::read_file(folder.path("fifo"), 100).empty());
  CHECK_THROWS_AS(os::read_file("/dev/zero", 100), std::system_error);
}
