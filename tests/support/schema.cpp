#include <valijson/adapters/nlohmann_json_adapter.hpp>
#include <valijson/schema.hpp>
#include <valijson/schema_parser.hpp>
#include <valijson/validator.hpp>

#include "program.hpp"

namespace gpucheck::test {
namespace {

// The published schema lets later versions add fields. The tests allow none that it does not name.
// NOLINTNEXTLINE(misc-no-recursion): a walk over one known file
void forbid_unnamed_fields(nlohmann::json& node) {
  if (!node.is_structured()) return;
  for (nlohmann::json& child : node) forbid_unnamed_fields(child);
  if (node.contains("required") && node.contains("properties"))
    node["additionalProperties"] = false;
}

const valijson::Schema& strict_schema() {
  static const auto schema = [] {
    auto text = nlohmann::json::parse(contents_of(built_file("schema.json")));
    forbid_unnamed_fields(text);
    auto parsed = std::make_unique<valijson::Schema>();
    valijson::SchemaParser().populateSchema(valijson::adapters::NlohmannJsonAdapter(text), *parsed);
    return parsed;
  }();
  return *schema;
}

}  // namespace

std::string schema_violations(const Json& document) {
  const auto target = nlohmann::json::parse(document.dump());
  valijson::ValidationResults results;
  // It keeps the patterns that it has compiled.
  static valijson::Validator validator;
  if (validator.validate(strict_schema(), valijson::adapters::NlohmannJsonAdapter(target),
                         &results)) {
    return {};
  }
  std::string violations = "violations:\n";
  for (const auto& error : results) {
    for (const std::string& step : error.context) violations += step;
    violations += ": " + error.description + '\n';
  }
  return violations;
}

}  // namespace gpucheck::test
