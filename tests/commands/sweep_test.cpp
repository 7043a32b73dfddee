#include "gpucheck/model/text.hpp"
#include "support/catch.hpp"
#include "support/machine.hpp"

using namespace gpucheck;
using test::entry_with;

namespace {

std::vector<std::uint64_t> sizes_of(const Json& result) {
  std::vector<std::uint64_t> sizes;
  for (const Json& point : result["points"]) sizes.push_back(point["size"]);
  return sizes;
}

}  // namespace

TEST_CASE("a sweep times each size once, in order, on the device and the host", "[sweep]") {
  const std::string workload = GENERATE("arrays", "asian");
  const auto finished =
      test::Machine().with_pocl().run("sweep --json --sizes 5001,1,1Ki --sizes 1024 " + workload);
  const Json report = finished.json();
  CHECK(finished.code == 0);
  CHECK_THAT(report["summary"].get<std::string>(), has_text("No GPU was found"));
  const Json device = entry_with(report["results"], "device", "0:0");
  const Json host = entry_with(report["results"], "device", "host");
  CHECK(sizes_of(device) == std::vector<std::uint64_t>{1, 1024, 5001});
  CHECK(sizes_of(host) == sizes_of(device));
  for (const char* phase : {"upload_seconds", "kernel_seconds", "download_seconds"}) {
    CHECK(device["points"][1][phase] > 0);
    CHECK(device["points"][1][phase] < device["points"][1]["total_seconds"]);
  }
  CHECK(host["points"][0]["upload_seconds"].is_null());
  CHECK(host["points"][0]["threads"] >= 1);
  CHECK(device["break_even"].is_object());
  CHECK(host["break_even"].is_null());
}

TEST_CASE("the default sizes run from 1,024 to 64 Mi, as far as memory goes", "[sweep]") {
  const auto finished =
      test::Machine().with_pocl().with_faults("small-memory").run("sweep -i 1 --json");
  const Json report = finished.json();
  CHECK(finished.code == 0);
  const auto sizes = sizes_of(entry_with(report["results"], "device", "host"));
  CHECK(sizes.front() == 1024);
  CHECK(sizes.back() == 64 << 20);
  for (const int size : {4096, 12'288, 36'864})
    CHECK(std::count(sizes.begin(), sizes.end(), size) == 1);
  CHECK(sizes_of(entry_with(report["results"], "device", "0:0")).back() == 1 << 20);
  CHECK_THAT(entry_with(report["findings"], "code", "size_skipped").dump(),
             has_text("4194304 elements"));
}

TEST_CASE("a sweep in which nothing fits does not pass", "[sweep]") {
  const auto finished =
      test::Machine().with_pocl().with_faults("small-memory").run("sweep --sizes 2Mi");
  CHECK(finished.code == 2);
  CHECK_THAT(finished.err, has_text("not enough memory for 2097152 elements on 0:0"));
}

TEST_CASE("a sweep's screen has the table, the plot and the conclusions, in 80 columns",
          "[sweep]") {
  const auto finished =
      test::Machine().with_pocl().with_faults("as-gpu").run("sweep --sizes 1Ki,12288,1e5");
  CHECK(finished.code == 0);
  CHECK_THAT(finished.out, has_text(" pay") && has_text("12,288") && has_text("o host") &&
                               has_text("10 k") && has_text("With transfers") &&
                               has_text("Data on device") && has_text("Largest cost"));
  for (const std::string& line : split(finished.out, "\n")) CHECK(display_width(line) <= 80);
}

TEST_CASE("a wrong result in any run of a sweep exits 1, with no break-even", "[sweep]") {
  const auto [workload, fault, words] = GENERATE(table<std::string, std::string, std::string>({
      {"arrays", "flip-bit-once", "element 0 of 2000 is"},
      {"arrays", "idle", "element 0 of 2000 is -nan"},
      {"asian", "scale-payoff", "replay check"},
  }));
  const auto finished = test::Machine().with_pocl().with_faults(fault).run(
      "sweep -i 12 --sizes 2k,9k --json " + workload);
  const Json result = entry_with(finished.json()["results"], "device", "0:0");
  CHECK(finished.code == 1);
  CHECK_THAT(result["reason"].get<std::string>(), has_text(words));
  CHECK(result["break_even"].is_null());
}
