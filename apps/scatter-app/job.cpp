#include <fmt/core.h>
#include <unistd.h>

#include "commands.hpp"
#include "output/reader.hpp"
#include "text/text.hpp"

namespace scatter::app {

Command job_command() {
  return {.name = "job",
          .summary = "Print the job that made an output file, with its defaults filled in",
          .example = "scatter-app job result.h5 > again.yaml\nscatter-app run again.yaml --set output=again.h5",
          .options = {{.names = "FILE", .help = "An output file", .required = true}},
          .action = [](const Arguments& arguments) {
            const std::string job = stored_job(arguments.text("FILE"));
            fmt::print("{}", isatty(STDOUT_FILENO) == 1 ? printable_lines(job) : job);
            return 0;
          }};
}

}  // namespace scatter::app
