#include <fmt/format.h>

#include "support/catch.hpp"
#include "support/machine.hpp"

using namespace gpucheck;
using test::entry_with;

TEST_CASE("matrices pass at the smallest sizes and around the edges of tiles", "[matrix]") {
  // With 4 MiB as the largest allocation, a tile holds all 682 bands of size 1,364 and not the 683
  // of 1,365, and the four slots are first reused at 2,817.
  test::Machine machine;
  machine.with_pocl().with_faults("small-memory");
  for (const int size : {1, 2, 3, 1363, 1364, 1365, 2047, 2048, 2049, 2816, 2817, 4097}) {
    CAPTURE(size);
    CHECK(machine.run(fmt::format("bench matrix -i 2 --size {}", size)).code == 0);
  }
}

TEST_CASE("matrices pass on a device with memory of its own", "[matrix]") {
  CHECK(test::Machine()
            .with_pocl()
            .with_faults("small-memory,discrete")
            .run("bench matrix -i 2 --size 4097")
            .code == 0);
}

TEST_CASE("matrices far beyond the device's memory are reported phase by phase", "[matrix]") {
  const auto finished = test::Machine()
                            .with_pocl()
                            .with_faults("small-memory")
                            .run("bench matrix -i 1 --size 12001 --json");
  const Json results = finished.json()["results"];
  CHECK(finished.code == 0);
  const Json device = entry_with(results, "device", "0:0");
  CHECK(device["size"] == 12'001);
  CHECK(device["throughput"]["value"].get<double>() ==
        Approx(2.0 * 12'001 * 12'001 / device["seconds"]["total"].get<double>()));
  for (const char* phase : {"generation", "upload", "kernel", "download", "checking"})
    CHECK(entry_with(device["figures"], "name", phase)["value"] > 0);
  const Json host = entry_with(results, "device", "host");
  CHECK(entry_with(host["figures"], "name", "kernel")["value"] > 0);
  CHECK(entry_with(host["figures"], "name", "upload")["value"].is_null());
}

TEST_CASE("one corrupt byte of a matrix exits 1, with its location", "[matrix]") {
  const auto [fault, words] = GENERATE(table<std::string, std::string>({
      {"flip-bit", "row 0, column 2 of A"},
      {"flip-bit-once", "row 0, column 2 of A"},
      {"idle", "came back as"},
  }));
  const auto finished =
      test::Machine().with_pocl().with_faults(fault).run("bench matrix -i 12 --size 301 --json");
  const Json result = entry_with(finished.json()["results"], "device", "0:0");
  CHECK(finished.code == 1);
  CHECK_THAT(result["reason"].get<std::string>(), has_text(words));
  CHECK(result["figures"].empty());
}
