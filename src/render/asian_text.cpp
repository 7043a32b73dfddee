#include "asian_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "gpucheck/model/text.hpp"
#include "layout.hpp"
#include "units.hpp"

namespace gpucheck::render {
namespace {

// The same decimals down a column: six digits of its largest exact value.
int decimals_for(std::span<const AsianValue> values, double AsianValue::*exact) {
  double largest = 0;
  for (const AsianValue& value : values) largest = std::max(largest, std::abs(value.*exact));
  if (!(largest > 1e-15)) return 5;
  return std::clamp(5 - static_cast<int>(std::floor(std::log10(largest))), 0, 20);
}

Cell figure(double value, int decimals) {
  if (std::abs(value) > 1e15) return {fmt::format("{:.3g}", value)};
  return {fmt::format("{:.{}f}", value, decimals)};
}

Cell error_figure(double error, int decimals) {
  return {std::isnan(error) ? kUnknown : figure(error, decimals).text, Tone::faint};
}

}  // namespace

std::string job_text(const AsianJob& job) {
  return fmt::format(
      "Asian option, {} x {} {} x {}", counted(job.sigmas.size(), "volatility", "volatilities"),
      count_text(job.paths), job.paths == 1 ? "path" : "paths", counted(job.fixings, "fixing"));
}

std::string option_text(const AsianJob& job) {
  return fmt::format("spot {}{}, strike {}, rate {}, maturity {}, seed {}", job.spot,
                     job.include_spot ? " (averaged)" : "", job.strike, job.rate,
                     job.maturity_years, job.seed);
}

std::string values_table(std::span<const AsianValue> values, const Style& style) {
  const int price = decimals_for(values, &AsianValue::exact_price);
  const int vega = decimals_for(values, &AsianValue::exact_vega);
  std::vector<Row> rows;
  for (const AsianValue& value : values) {
    rows.push_back({{fmt::format("{:g}", value.sigma)},
                    figure(value.price, price),
                    error_figure(value.price_error, price),
                    figure(value.exact_price, price),
                    figure(value.vega, vega),
                    error_figure(value.vega_error, vega),
                    figure(value.exact_vega, vega)});
  }
  return table({{"Sigma", Column::left}, {"Price"}, {"±"}, {"Exact"}, {"Vega"}, {"±"}, {"Exact"}},
               rows, style);
}

}  // namespace gpucheck::render
