// Formats the job and its prices for display.

#include <algorithm>
#include <cmath>

#include <utility>
#include "asian.hpp"
#include "gpucheck/model/text.hpp"
#include "gpucheck/model/units.hpp"
#include "protocol.hpp"

namespace gpucheck::workloads::asian {
namespace {

std::string key_of(const Job& job, bool is_auto_sized) {
  const Job defaults;
  std::string key = counted(job.fixings, "fixing");
  if (!is_auto_sized) key += ", " + counted(job.paths, "path");
  if (job.sigmas == evenly_spaced_sigmas(static_cast<unsigned>(job.sigmas.size()))) {
    if (job.sigmas != defaults.sigmas)
      key += ", " + counted(job.sigmas.size(), "volatility", "volatilities");
  } else {
    key += ", sigma";
    for (const double sigma : job.sigmas) key += fmt::format(" {}", sigma);
  }
  const auto terms = [](const Job& of) {
    return std::tie(of.spot, of.strike, of.rate, of.maturity_years, of.include_spot);
  };
  if (terms(job) != terms(defaults)) {
    key += fmt::format(", spot {}{}, strike {}, rate {}, maturity {}", job.spot,
                       job.include_spot ? "" : " (not averaged)", job.strike, job.rate,
                       job.maturity_years);
  }
  return key;
}

// A NaN is saved as null.
double number_in(const Json& value, const char* key) {
  return value.at(key).is_null() ? NAN : value.at(key).get<double>();
}

// All cells of a column have the same number of decimals, enough for six digits of its largest
// exact value.
ValueColumn column_of(const Json& values, const char* title, const char* key, const char* exact,
                      bool is_error = false) {
  double largest = 0;
  for (const Json& value : values) largest = std::max(largest, std::abs(number_in(value, exact)));
  const int decimals =
      largest > 1e-15 ? std::clamp(5 - static_cast<int>(std::floor(std::log10(largest))), 0, 20)
                      : 5;
  ValueColumn column{title, {}, is_error};
  for (const Json& value : values) {
    const double number = number_in(value, key);
    column.cells.push_back(is_error && std::isnan(number) ? kUnknown
                           : std::abs(number) > 1e15      ? fmt::format("{:.3g}", number)
                                                     : fmt::format("{:.{}f}", number, decimals));
  }
  return column;
}

}  // namespace

JobInfo job_info(const Result& result) {
  if (result.job.is_null()) return {};
  // jq and JavaScript keep numbers as doubles, which lack the digits of a large seed.
  Json terms = result.job;
  Json& saved_seed = terms.at("seed");
  const double seed = saved_seed;
  const bool is_rounded = saved_seed.is_number_float() && seed >= 0x1p53 && seed <= 0x1p64;
  if (is_rounded) saved_seed = 0;
  const Job job = terms;
  const std::string seed_text = is_rounded
                                    ? fmt::format("about {:g} (rounded after it was saved)", seed)
                                    : std::to_string(job.seed);
  return {
      fmt::format("Monte Carlo pricing, {} x {} {} x {}",
                  counted(job.sigmas.size(), "volatility", "volatilities"), count_text(job.paths),
                  job.paths == 1 ? "path" : "paths", counted(job.fixings, "date")),
      fmt::format("Asian call, spot {}{}, strike {}, rate {}, maturity {}, seed {}", job.spot,
                  job.include_spot ? " (averaged)" : "", job.strike, job.rate, job.maturity_years,
                  seed_text),
      key_of(job, result.auto_sized.value_or(true)), key_of(job, false), job.paths};
}

std::string check_claim(const Check& check) {
  if (check.name == "repeat") return "every run gives the same bits";
  if (check.name == "replay") return "samples match a precise reference";
  if (check.name == "cross") return "results match the CPU's";
  return check.name == "exact" ? "totals match the known answer" : plain_check_claim(check);
}

std::vector<ValueColumn> value_table(const Json& values) {
  ValueColumn sigmas{"Sigma"};
  for (const Json& value : values)
    sigmas.cells.push_back(fmt::format("{:g}", number_in(value, "sigma")));
  return {sigmas,
          column_of(values, "Price", "price", "exact_price"),
          column_of(values, "±", "price_error", "exact_price", true),
          column_of(values, "Exact", "exact_price", "exact_price"),
          column_of(values, "Vega", "vega", "exact_vega"),
          column_of(values, "±", "vega_error", "exact_vega", true),
          column_of(values, "Exact", "exact_vega", "exact_vega")};
}

}  // namespace gpucheck::workloads::asian
