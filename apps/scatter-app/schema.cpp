#include <fmt/core.h>

#include "commands.hpp"
#include "job/job.hpp"

namespace scatter::app {

Command schema_command() {
  return {.name = "schema",
          .summary = "Print the JSON Schema of job files, for editors",
          .example = "scatter-app schema > job.schema.json",
          .options = {},
          .action = [](const Arguments&) {
            fmt::print("{}", job_schema());
            return 0;
          }};
}

}  // namespace scatter::app
