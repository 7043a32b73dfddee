#include "app/input_files.hpp"

#include "gpucheck/workloads/primary.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

using namespace gpucheck;

TEST_CASE("a flags file may have a BOM, CRLF, comments and several lines", "[app]") {
  const test::Scratch folder;
  const auto options = [&](std::string_view content) {
    return app::read_compiler_options({"--flags", folder.write("flags", content)},
                                      worker::Supervisor({}, {}));
  };
  CHECK(options("\xEF\xBB\xBF-cl-mad-enable\r\n\r\n# why\r\n  -DA=1\t-w \r\n") ==
        "-cl-mad-enable -DA=1 -w");
  CHECK(options("").empty());
  CHECK(options(std::string("\xFF\xFE-\0w\0", 6)) == "-w");  // as PowerShell saves it
  CHECK_THROWS_WITH(options("-D\xE9"), has_text("UTF-8"));
}

TEST_CASE("a saved kernel round-trips, and any corruption is detected", "[app]") {
  const test::Scratch folder;
  const auto load = [&](std::string_view content) {
    return app::read_saved_kernels({"--load", folder.write("kernel", content)},
                                   worker::Supervisor({}, {}));
  };
  const std::string binary("\0\xff\x01", 3);
  const std::string file = runner::pack({{"A GPU", binary}}, workloads::primary_source());
  CHECK(load(file).at(0).binary == binary);
  for (std::size_t position = 0; position < file.size(); ++position) {
    std::string damaged = file;
    damaged[position] ^= 1;
    CHECK_THROWS_WITH(load(damaged), has_text("--load"));
    CHECK_THROWS_WITH(load(file.substr(0, position)), has_text("--load"));
  }
}

TEST_CASE("a kernel that was dumped from another source is refused, with the fix", "[app]") {
  const test::Scratch folder;
  const std::string file = folder.write("kernel", runner::pack({{"A GPU", "binary"}}, "other"));
  CHECK_THROWS_WITH(app::read_saved_kernels({"--load", file}, worker::Supervisor({}, {})),
                    has_text("dump it again"));
}
