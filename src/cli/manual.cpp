#include "manual.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "command_line.hpp"
#include "gpucheck/model/text.hpp"
#include "workload_options.hpp"

namespace gpucheck::cli {
namespace {

std::vector<std::string> choices_for(const FlagFacts& flag, const Command& command) {
  const std::string& value_name = flag.value_name;
  if (value_name == "WHICH") return split(flag.help.substr(0, flag.help.find(" or ")), ", ");
  if (value_name == "WHEN") return {"auto", "always", "never"};
  if (value_name == "FORMAT") return {render::kFormatNames.begin(), render::kFormatNames.end()};
  std::vector<std::string> names;
  if (value_name != "WORKLOAD") return names;
  const bool is_sweep = command.name == "sweep";
  for (const auto* workload :
       workloads_for(is_sweep ? &workloads::Workload::sweep : &workloads::Workload::bench))
    names.emplace_back(workload->name);
  if (!is_sweep) names.emplace_back("all");
  return names;
}

CommandFacts facts_of(const Command& command) {
  CLI::App app;
  SharedOptions options;
  app.set_help_flag();
  const Action keeps_the_flags_targets_alive = command.configure(app);
  const std::size_t own = app.get_options().size();
  add_shared_options(app, options);
  CommandFacts facts{command};
  for (const CLI::Option* option : app.get_options()) {
    FlagFacts flag{.names = names_of(*option),
                   .help = option->get_description(),
                   .is_shared = facts.flags.size() >= own};
    std::replace(flag.help.begin(), flag.help.end(), '\n', ' ');
    if (option->get_positional()) {
      flag.value_name = option->get_name(true, false);
    } else if (option->get_expected_min() > 0) {
      flag.value_name = option->get_type_name();
    }
    flag.choices = choices_for(flag, command);
    facts.flags.push_back(flag);
  }
  return facts;
}

std::string roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char letter : text) {
    escaped += letter == '\\'   ? "\\e"
               : letter == '-'  ? "\\-"
               : letter == '`'  ? "\\(ga"
               : letter == '\n' ? "\n\\&"
                                : std::string(1, letter);
  }
  return escaped;
}

std::string flags_roff(const std::vector<FlagFacts>& flags, bool shared) {
  std::string text;
  for (const FlagFacts& flag : flags) {
    if (flag.is_shared != shared) continue;
    text += fmt::format(".TP\n\\fB{}\\fR{}\\fI{}\\fR\n{}\n",
                        roff(fmt::to_string(fmt::join(flag.names, ", "))),
                        flag.names.empty() ? "" : " ", flag.value_name, roff(flag.help));
    if (flag.names.empty() && !flag.choices.empty())
      text += fmt::format(".br\n{}\n", fmt::join(flag.choices, ", "));
  }
  return text;
}

std::string man_page(const Manual& manual) {
  std::string page = fmt::format(R"(.TH GPUCHECK 1 "" "gpucheck {}" "User Commands"
.SH NAME
gpucheck \- check whether GPU compute works, is right, and how fast it is
.SH SYNOPSIS
.B gpucheck
.RI [ COMMAND "] [" OPTIONS ]
.SH DESCRIPTION
gpucheck runs checked work on OpenCL devices, compares them with the CPU and, when something fails,
says why. Without a command it runs \fBcheck\fR. It needs no root and changes no GPU setting.
.SH COMMANDS
)",
                                 version());
  for (const auto& [command, flags] : manual) {
    page += fmt::format(".SS gpucheck {}\n{}\n{}.PP\n.nf\n{}\n.fi\n", command.name,
                        roff(command.question), flags_roff(flags, false),
                        roff(command.examples.substr(0, command.examples.size() - 1)));
  }
  return page + ".SH OPTIONS OF EVERY COMMAND\n" + flags_roff(manual[0].flags, true) +
         R"(.SH EXIT STATUS
.IP 0
Everything asked for ran and was verified.
.IP 1
A device computed something wrong.
.IP 2
A bad argument, unreadable input or unwritable output.
.IP 3
No device of the kind asked for.
.IP 4
A driver returned an error, crashed or hung, or the deadline passed.
.IP 5
Right, but it missed a gate or \fB\-\-require\-gpu\fR, got too hot, or \fBcompare\fR found a bad node.
.IP "130, 143"
Interrupted by SIGINT or SIGTERM.
.SH SEE ALSO
The manual and the JSON schema, in share/doc/gpucheck.
)";
}

}  // namespace

std::string manual_text(std::string_view kind) {
  Manual manual;
  for (const Command& command : commands()) manual.push_back(facts_of(command));
  if (kind == "man") return man_page(manual);
  if (kind == "bash") return bash_completion(manual);
  if (kind == "zsh") return zsh_completion(manual);
  return kind == "fish" ? fish_completion(manual) : "";
}

}  // namespace gpucheck::cli
