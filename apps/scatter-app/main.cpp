// Parses the command line, and turns every failure into a message and an exit status.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>

#include "commands.hpp"
#include "core/runtime.hpp"
#include "startup.hpp"
#include "text/text.hpp"
#include "version.hpp"

namespace scatter::app {

std::vector<Command> commands() {
  return {run_command(),  compare_command(), sweep_command(),    report_command(), check_command(), merge_command(),
          diff_command(), inspect_command(), generate_command(), job_command(),    schema_command()};
}

namespace {

constexpr int kUsageStatus = 2;

std::string example_text(const std::string& lines) {
  std::string text = "Example:";
  for (const std::string& line : CLI::detail::split(lines, '\n')) text += "\n  " + line;
  return text;
}

void describe(CLI::App& parser, const Option& option, Arguments& arguments) {
  const std::string name = option.names.substr(option.names.rfind(',') + 1);
  const auto keep = [&arguments, name](const CLI::results_t& values) {
    arguments.given[name] = values;
    return true;
  };
  const bool positional = !name.starts_with('-');
  if (!positional && option.value.empty()) {
    parser.add_flag_callback(option.names, [keep] { keep({""}); }, option.help);
    return;
  }
  CLI::Option* added =
      parser.add_option(option.names, keep, option.help)->type_name(option.value)->required(option.required);
  if (option.repeated) added->take_all();
  if (option.repeated && positional) added->expected(1, -1)->allow_extra_args();
  if (!option.choices.empty()) added->transform(CLI::IsMember(option.choices, CLI::ignore_case));
}

/// The command that the user chose, or null if help or the version was asked for and printed.
const Command* parse(int argc, char** argv, const std::vector<Command>& all, Arguments& arguments) {
  CLI::App parser("Exact, fast deposits, histograms and scatters from HDF5 to HDF5.", "scatter-app");
  parser.set_version_flag("--version", version_text, "Print the version, back end and libraries");
  parser.footer(example_text("scatter-app inspect snapshot.h5\nscatter-app run job.yaml\nscatter-app run --help"));
  parser.require_subcommand(0, 1);
  std::string names;
  for (const Command& command : all) {
    CLI::App* subcommand = parser.add_subcommand(command.name, command.summary)->footer(example_text(command.example));
    for (const Option& option : command.options) describe(*subcommand, option, arguments);
    names += (names.empty() ? "" : ", ") + command.name;
  }

  const auto chosen = [&] {
    return std::ranges::find_if(all, [&](const Command& one) { return parser.got_subcommand(one.name); });
  };
  try {
    parser.parse(argc, argv);
  } catch (const CLI::Success& request) {
    parser.exit(request);
    return nullptr;
  } catch (const CLI::ParseError& error) {
    if (chosen() != all.end())
      throw UsageError(std::string(error.what()) + ". See scatter-app " + chosen()->name + " --help");
    throw UsageError("'" + std::string(argv[1]) + "' is not a command. The commands are " + names);
  }
  if (chosen() == all.end()) throw UsageError("name a command\n\n" + parser.help());
  return &*chosen();
}

int run_program(int argc, char** argv) {
  int error_status = 1;
  try {
    const std::vector<Command> all = commands();
    Arguments arguments;
    const Command* command = parse(argc, argv, all, arguments);
    if (command != nullptr) error_status = command->error_status;
    const int status = command != nullptr ? command->action(arguments) : 0;
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) throw Error("cannot write to the standard output");
    return status;
  } catch (const std::exception& error) {
    if (speaks()) std::fprintf(stderr, "scatter-app: %s\n", printable_lines(message_of(error)).c_str());
    const auto* agreed = dynamic_cast<const AgreedError*>(&error);
    const bool usage = agreed != nullptr ? agreed->usage : dynamic_cast<const UsageError*>(&error) != nullptr;
    return usage ? kUsageStatus : error_status;
  }
}

}  // namespace
}  // namespace scatter::app

int main(int argc, char** argv) {
  const scatter::StandardArithmetic arithmetic;
  const int status = scatter::app::run_program(argc, argv);
  scatter::app::shut_down();
  return status;
}
