#include <fmt/core.h>

#include "commands.hpp"
#include "input/inspect/inventory.hpp"

namespace scatter::app {
namespace {

int inspect(const Arguments& arguments) {
  const input::Inventory inventory = input::take_inventory(arguments.text("FILE"));
  start_threads(arguments);
  fmt::print("{}\n{}", input::describe(inventory), input::starter_job(inventory));
  return 0;
}

}  // namespace

Command inspect_command() {
  return {"inspect",
          "List a file's format, species and columns, and print a job that runs on it",
          "scatter-app inspect snapshot.h5\nscatter-app inspect snapshot.h5 > job.yaml",
          {{.names = "FILE", .help = "An HDF5 file", .required = true}},
          inspect};
}

}  // namespace scatter::app
