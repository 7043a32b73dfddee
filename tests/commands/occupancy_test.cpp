#include "support/catch.hpp"
#include "support/machine.hpp"

using namespace gpucheck;

TEST_CASE("the calculator needs no OpenCL, and does not guess an architecture", "[occupancy]") {
  const test::Machine machine;
  const Json fit =
      machine
          .run("occupancy --arch sm_86 --group-size 128 --registers 40 --local-memory 16Ki --json")
          .json()["occupancy"];
  CHECK(fit["warps"] == 20);
  CHECK(fit["limited_by"] == "local_memory");
  const auto unknown = machine.run("occupancy --arch sm_130");
  CHECK(unknown.code == 2);
  CHECK_THAT(unknown.err, has_text("unknown architecture"));
  CHECK(machine.run("occupancy").code == 3);
}

TEST_CASE("a user's kernel is built, and what the device cannot tell is unknown", "[occupancy]") {
  test::Machine machine;
  const test::Scratch& files = machine.with_pocl().files();
  files.write("size.h", "#define SIZE 64\n");
  const std::string line =
      "occupancy --device cpu " +
      files.write("k.cl",
                  "\xEF\xBB\xBF#include \"size.h\"\r\nkernel void a() {}\r\n"
                  "kernel __attribute__((reqd_work_group_size(SIZE, 2, 1))) void b() {}\r\n");
  const Json report = machine.run(line + " --kernel b --group-size 32 --json").json();
  CHECK(report["status"] == "pass");
  CHECK(report["occupancy"].is_null());
  CHECK(report["kernels"].at(0)["group_size"] == 128);
  CHECK(report["findings"].at(0)["code"] == "occupancy_unknown");
  CHECK_THAT(machine.run(line + " --kernel c").err, has_text("has only a, b"));
  const auto broken =
      machine.run("occupancy --device cpu " + files.write("bad.cl", "kernel void a() { oops; }"));
  CHECK(broken.code == 2);
  CHECK_THAT(broken.err, has_text("oops"));
}

TEST_CASE("the bundled kernel is checked at each group size", "[cases]") {
  test::Machine machine;
  const Json report =
      machine.with_pocl().with_faults("as-gpu,small-groups").run("occupancy --json").json();
  CHECK(report["status"] == "pass");
  REQUIRE(report["kernels"].size() == 3);
  for (const Json& row : report["kernels"]) CHECK(row["steps_per_second"] > 0);
  CHECK(report["parallelism"].size() == 16);
  CHECK(machine.with_faults("as-gpu,idle").run("occupancy").code == 1);
}

TEST_CASE("occupancy has its figures in CSV too", "[occupancy]") {
  CHECK_THAT(test::Machine()
                 .run("occupancy --arch sm_90 --registers 33 --local-memory 1KiB --format csv")
                 .out,
             has_text(",sm_90,,,occupancy,256,75,percent\n") &&
                 has_text(",local_memory,256,1024,bytes\n"));
}
