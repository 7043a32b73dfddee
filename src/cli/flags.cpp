#include "flags.hpp"

#include "gpucheck/apis/catalogue.hpp"
#include "gpucheck/model/text.hpp"

namespace gpucheck::cli {

CLI::Option* add_value(CLI::App& parser, const std::string& names, const std::string& value_name,
                       const std::string& help, std::function<void(Argument)> take) {
  const std::size_t comma = names.find(',');
  // "-r, --interest" is reported as "-r/--interest", since either may have been typed.
  const std::string flag =
      comma == std::string::npos ? names : names.substr(0, comma) + '/' + names.substr(comma + 1);
  const auto callback = [flag, take = std::move(take)](const CLI::results_t& values) {
    for (const std::string& value : values) take({flag, value});
    return true;
  };
  return parser.add_option(names, CLI::callback_t(callback), help)
      ->type_name(value_name)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

void add_flag(CLI::App& parser, const Flag& flag) {
  if (flag.toggle == nullptr) {
    add_value(parser, flag.names, flag.value_name, flag.help, flag.take);
  } else {
    parser.add_flag(flag.names, *flag.toggle, flag.help)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  }
}

void add_device_options(CLI::App& parser, devices::DeviceFilter& filter,
                        const DeviceChoice& choice) {
  constexpr unsigned kMaxIndex = 9999;
  const std::string kinds = choice.offers_host ? "gpu, cpu, all, host" : "gpu, cpu, all";
  filter.selectors = {devices::parse_selector(choice.default_kind).value()};
  parser.option_defaults()->group("Devices");
  add_value(parser, "--device", "WHICH",
            kinds + " or an id: 1:0, cuda:0;\nmay be repeated (default: " +
                (choice.default_help.empty() ? choice.default_kind : choice.default_help) + ')',
            [&filter, choice, kinds](Argument argument) {
              const auto selector = devices::parse_selector(lower_case(trimmed(argument.value)));
              if (selector == devices::Selector(kHostId) && !choice.offers_host)
                throw_usage_error(
                    argument, "this command cannot run on the host; give " + kinds + " or an id");
              if (!selector) {
                throw_usage_error(
                    argument,
                    "give " + kinds + " or an id from `gpucheck list`, such as 1:0 or cuda:0");
              }
              if (std::exchange(filter.is_default, false)) filter.selectors.clear();
              if (!filter.has(*selector)) filter.selectors.push_back(*selector);
            })
      ->option_text(kinds);
  std::vector<std::string_view> names;
  for (const apis::ApiInfo& info : apis::catalogue()) names.push_back(info.api.name());
  const std::string choices = joined(names, ", ") + " or all";
  add_value(parser, "--api", "API",
            "Require " + choices + ";\nby default each GPU uses the first that reaches it",
            [&filter, choices](Argument argument) {
              const std::string name = lower_case(trimmed(argument.value));
              filter.every_api = name == "all";
              filter.api = filter.every_api ? std::nullopt : parse_api(name);
              if (!filter.every_api && (!filter.api || apis::find(*filter.api) == nullptr))
                throw_usage_error(argument, "give " + choices);
            })
      ->option_text(joined(names, ", ") + ", all");
  add_value(parser, "-p,--platformId", "N", "Only devices of this OpenCL platform",
            [&](Argument argument) {
              filter.platform = static_cast<unsigned>(parse_count(argument, 0, kMaxIndex));
            });
  add_value(parser, "-d,--deviceId", "N", "Only devices with this index in their platform",
            [&](Argument argument) {
              filter.device = static_cast<unsigned>(parse_count(argument, 0, kMaxIndex));
            });
}

void add_tolerance_option(CLI::App& parser, std::optional<double>& tolerance) {
  add_value(parser, "--tolerance", "PERCENT", "Allowed slowdown (default: 10%)",
            [&](Argument argument) {
              const double percent = parse_percent(argument, 0, 99);
              if (percent > 0 && percent < 1 && !argument.value.ends_with('%'))
                throw_usage_error(argument,
                                  "the value is a percentage (0.1 as a fraction is 10%); add % if "
                                  "you mean less than 1%");
              tolerance = percent / 100;
            });
}

}  // namespace gpucheck::cli
