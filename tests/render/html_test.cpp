#include "gpucheck/model/text.hpp"
#include "gpucheck/render/formats.hpp"
#include "support/catch.hpp"
#include "support/saved.hpp"

using namespace gpucheck;

TEST_CASE("the page has errors above the results, and warnings below them", "[render]") {
  Report report = test::saved_run("report");
  report.findings.push_back({.code = Code::gpu_count, .cause = "One is missing."});
  const std::string page = render::html(report);
  CHECK(page.find("One is missing.") < page.find("<figure>"));
  CHECK(page.find("66.1 TFLOPS</td>") < page.find("depends_on_variable"));
  CHECK_THAT(page, has_text("1 warning below the results."));
}

TEST_CASE("the page has the link, the power limit, labelled commands and no terminal text",
          "[render]") {
  Report report = test::saved_run("report");
  for (Result& result : report.results) {
    if (!result.loaded) continue;
    result.loaded->pcie_lanes = Reading::of(8);
    result.loaded->power_limit_watts = Reading::of(400);
    result.loaded->default_power_limit_watts = 700;
  }
  CHECK_THAT(render::html(report), has_text("Gen5 x8 under load; its maximum is Gen5 x16</dd>") &&
                                       has_text("400 W, lowered from 700 W</dd>") &&
                                       has_text("<dt>Run</dt><dd><pre>mkdir"));
  report.findings.clear();
  CHECK_THAT(render::html(report), !has_text("<pre") && !has_text("┤"));
}

TEST_CASE("no text of a saved run becomes markup", "[render]") {
  Json run = test::saved_run(
      GENERATE("bench", "doctor", "no-gpu", "occupancy", "report", "stress", "together", "watch"));
  each_string(run, [](std::string_view key, std::string& text) {
    if (key != "command" && !parse_device_id(text)) text += "<img>";
  });
  // What is no status reads as a failure, and would hide the figures.
  for (Json& result : run["results"]) result["status"] = "pass";
  CHECK_THAT(render::html(run), has_text("&lt;img&gt;") && !has_text("<img"));
}
