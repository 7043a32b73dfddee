#include <fmt/format.h>

#include "gpucheck/model/text.hpp"
#include "manual.hpp"

namespace gpucheck::cli {
namespace {

// Quotes text in a way that works in both zsh and fish.
std::string single_quoted(std::string_view text) {
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? "'\\''" : std::string{letter};
  return word + '\'';
}

std::string command_names(const Manual& manual, const char* separator) {
  std::vector<std::string_view> names;
  for (const CommandInfo& facts : manual) names.push_back(facts.command.name);
  return joined(names, separator);
}

// The bash statement that offers a flag's possible values.
std::string bash_value(const FlagInfo& flag) {
  return flag.takes_path() ? "files=yes"
                           : fmt::format("words+=' {}'", fmt::join(flag.choices, " "));
}

std::string zsh_specification(const FlagInfo& flag, const std::string& name) {
  std::string help;
  for (const char letter : flag.help)
    help += contains("[]:\\", {&letter, 1}) ? std::string{'\\', letter} : std::string{letter};
  const std::string action = flag.takes_path() ? "_files"
                             : flag.choices.empty()
                                 ? " "
                                 : fmt::format("({})", fmt::join(flag.choices, " "));
  const std::string value =
      flag.value_name.empty() ? "" : fmt::format(":{}:{}", flag.value_name, action);
  return single_quoted(name.empty() ? '*' + value : fmt::format("*{}[{}]{}", name, help, value));
}

std::string powershell_list(const std::vector<std::string>& words) {
  std::vector<std::string> quoted;
  quoted.reserve(words.size());
  for (const std::string& word : words) quoted.push_back('\'' + word + '\'');
  return fmt::format("@({})", fmt::join(quoted, ", "));
}

}  // namespace

std::string bash_completion(const Manual& manual) {
  std::string cases;
  for (const auto& [command, flags] : manual) {
    std::string values;
    std::string plain = "words+=$commands";
    std::vector<std::string> names;
    for (const FlagInfo& flag : flags) {
      names.insert(names.end(), flag.names.begin(), flag.names.end());
      if (flag.names.empty()) {
        plain = bash_value(flag);
      } else if (!flag.value_name.empty()) {
        values +=
            fmt::format("        {}) {} ;;\n", fmt::join(flag.names, " | "), bash_value(flag));
      }
    }
    cases += fmt::format(
        "    {})\n      case $previous in\n{}        *) if [[ $current == -* ]]; then words='{}'; "
        "else {}; fi ;;\n      esac\n      ;;\n",
        command.name, values, fmt::join(names, " "), plain);
  }
  return fmt::format(R"(# shellcheck shell=bash
_gpucheck() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD - 1]}}
  local command={} commands='{}' words='' files='' word
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    if [[ $word == -- ]]; then
      command='' files=yes
      break
    elif [[ -n $word && " $commands " == *" $word "* ]]; then
      command=$word commands=''
    fi
  done
  case $command in
{}  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
  if [[ -n $files ]]; then compopt -o default; fi
}}
complete -F _gpucheck gpucheck
)",
                     manual[0].command.name, command_names(manual, " "), cases);
}

std::string zsh_completion(const Manual& manual) {
  std::string questions;
  std::string cases;
  for (const auto& [command, flags] : manual) {
    questions += "  " + single_quoted(fmt::format("{}:{}", command.name, command.question)) + '\n';
    cases += fmt::format("  {})\n    _arguments -S", command.name);
    for (const FlagInfo& flag : flags) {
      for (const std::string& name : flag.names.empty() ? std::vector<std::string>(1) : flag.names)
        cases += " \\\n      " + zsh_specification(flag, name);
    }
    cases += command.runs_a_program ? " \\\n      '*::command:_normal'\n    ;;\n" : "\n    ;;\n";
  }
  return fmt::format(R"(#compdef gpucheck
local command={} place=${{words[(i)({})]}}
local -a questions=(
{})
if ((place < CURRENT)); then
  command=$words[place]
  words[place]=()
  ((CURRENT--))
elif [[ $words[CURRENT] != -* && $words[CURRENT-1] != -* ]]; then
  _describe command questions
  return
fi
case $command in
{}esac
)",
                     manual[0].command.name, command_names(manual, "|"), questions, cases);
}

std::string fish_completion(const Manual& manual) {
  const std::string has_none = "not __fish_seen_subcommand_from " + command_names(manual, " ");
  std::string lines = "complete -c gpucheck -f\n";
  for (const auto& [command, flags] : manual) {
    lines += fmt::format("complete -c gpucheck -n {} -a {} -d {}\n", single_quoted(has_none),
                         command.name, single_quoted(command.question));
    const std::string condition =
        fmt::format("__fish_seen_subcommand_from {}{}", command.name,
                    command.name == manual[0].command.name ? "; or " + has_none : "");
    for (const FlagInfo& flag : flags) {
      lines += "complete -c gpucheck -n " + single_quoted(condition);
      for (const std::string& name : flag.names)
        lines += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
      if (!flag.names.empty() && !flag.value_name.empty())
        lines += flag.takes_path() ? " -r" : " -x";
      if (flag.takes_path()) lines += " -F";
      if (!flag.choices.empty()) lines += fmt::format(" -a '{}'", fmt::join(flag.choices, " "));
      lines += flag.names.empty() ? "\n" : " -d " + single_quoted(flag.help) + '\n';
    }
  }
  return lines;
}

std::string powershell_completion(const Manual& manual) {
  std::string table;
  for (const auto& [command, flags] : manual) {
    table += fmt::format("    {} = @(\n", command.name);
    for (const FlagInfo& flag : flags)
      table += fmt::format("      @{{ Names = {}; TakesValue = ${}; Choices = {} }}\n",
                           powershell_list(flag.names), !flag.value_name.empty(),
                           powershell_list(flag.choices));
    table += "    )\n";
  }
  // Where it offers nothing, PowerShell offers files.
  return fmt::format(
      R"(Register-ArgumentCompleter -Native -CommandName gpucheck, gpucheck.exe -ScriptBlock {{
  param($current, $line, $cursor)
  $commands = [ordered]@{{
{}  }}
  $before = @($line.CommandElements | Where-Object {{ $_.Extent.EndOffset -lt $cursor }} | ForEach-Object {{ $_.Extent.Text }})
  if ($before -contains '--') {{ return }}
  $command = $before | Where-Object {{ $commands.Contains($_) }} | Select-Object -First 1
  $flags = if ($command) {{ $commands[$command] }} else {{ $commands[0] }}
  $open = $flags | Where-Object {{ $_.TakesValue -and $_.Names -ccontains $before[-1] }}
  $words = if ($open) {{ $open.Choices }}
    elseif ($current.StartsWith('-')) {{ $flags | ForEach-Object {{ $_.Names }} }}
    elseif ($command) {{ $flags | Where-Object {{ -not $_.Names }} | ForEach-Object {{ $_.Choices }} }}
    else {{ $commands.Keys }}
  $words | Where-Object {{ $_ -and $_.StartsWith($current) }}
}}
)",
      table);
}

}  // namespace gpucheck::cli
