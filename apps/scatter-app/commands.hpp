// The program's commands. Each describes itself in plain structs, and only main.cpp knows the parser.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/numbers.hpp"

namespace scatter::app {

struct Option {
  /// "JOB" for a positional argument, else "--rows" or "-o,--output". `Arguments` knows it by the last name.
  std::string names;
  std::string help;
  /// What help calls the value, such as "N". An option that has dashes and no `value` is a flag.
  std::string value{};
  bool required = false;
  bool repeated = false;
  /// The only values allowed, if any are listed.
  std::vector<std::string> choices{};
};

/// What the user typed. A value of the wrong form is a UsageError that names the option.
struct Arguments {
  std::map<std::string, std::vector<std::string>> given;

  [[nodiscard]] bool has(const std::string& name) const { return given.contains(name); }
  [[nodiscard]] std::vector<std::string> list(const std::string& name) const;
  [[nodiscard]] std::string text(const std::string& name, const std::string& fallback = "") const;
  /// A finite number that is not negative.
  [[nodiscard]] std::optional<double> number(const std::string& name) const;
  /// A whole number from `least` to `most`. "1e6" is one.
  [[nodiscard]] std::optional<i64> count(const std::string& name, i64 least = 0, i64 most = i64{1} << 53) const;
};

struct Command {
  std::string name;
  std::string summary;
  /// Whole command lines, one on each line.
  std::string example;
  std::vector<Option> options;
  /// Returns the exit status, or throws. One that needs Kokkos calls `start_threads` first.
  int (*action)(const Arguments&);
  /// The exit status of an Error. That of a UsageError is always 2.
  int error_status = 1;
};

/// `--threads N`, which `start_threads` reads.
Option threads_option();

/// Starts Kokkos, once, until the program ends.
void start_threads(const Arguments& arguments);

/// All commands, in the order that help shows them.
std::vector<Command> commands();

Command run_command();
Command compare_command();
Command sweep_command();
Command report_command();
Command check_command();
Command merge_command();
Command diff_command();
Command inspect_command();
Command generate_command();
Command job_command();
Command schema_command();

}  // namespace scatter::app
