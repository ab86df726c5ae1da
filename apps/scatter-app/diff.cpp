#include "output/diff.hpp"

#include <fmt/core.h>

#include "commands.hpp"
#include "text/text.hpp"

namespace scatter::app {
namespace {

int diff(const Arguments& arguments) {
  const Tolerance tolerance{static_cast<u64>(arguments.count("--ulps").value_or(0)),
                            arguments.number("--rtol").value_or(0)};
  const DiffReport report = diff_outputs(arguments.text("FIRST"), arguments.text("SECOND"), tolerance);
  if (!arguments.has("--quiet")) fmt::print("{}", printable_lines(report.text));
  return report.same ? 0 : 1;
}

}  // namespace

Command diff_command() {
  return {.name = "diff",
          .summary = "Compare two output files: exit 0 if their results are the same, 1 if not",
          .example = "scatter-app diff laptop.h5 cluster.h5\nscatter-app diff exact.h5 atomic.h5 --rtol 1e-12",
          .options = {{.names = "FIRST", .help = "An output file", .required = true},
                      {.names = "SECOND", .help = "Another output file", .required = true},
                      {.names = "--ulps",
                       .help = "Let a cell pass if it is at most N representable values off",
                       .value = "N"},
                      {.names = "--rtol",
                       .help = "Let a cell pass if it is off by at most X times the larger value",
                       .value = "X"},
                      {.names = "--quiet", .help = "Print nothing; only set the exit status"}},
          .action = diff,
          .error_status = 2};
}

}  // namespace scatter::app
