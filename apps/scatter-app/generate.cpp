#include "generate/generate.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "commands.hpp"
#include "output/overwrite.hpp"
#include "text/text.hpp"

namespace scatter::app {
namespace {

using generate::Request;
using Words = std::vector<std::string>;

// Both are in the order of their enums.
Words contents() { return {"particles", "indices", "events"}; }
Words distributions() { return {"uniform", "clustered", "ordered", "zipf", "sorted"}; }

bool among(const Words& words, const std::string& word) { return std::count(words.begin(), words.end(), word) > 0; }

template <class Choice>
Choice choice_of(const Words& words, const std::string& word) {
  return static_cast<Choice>(std::find(words.begin(), words.end(), word) - words.begin());
}

/// An option that would have no effect is a mistake.
void refuse_foreign_options(const Arguments& arguments) {
  const std::map<std::string, Words> own{
      {"particles", {"uniform", "clustered", "ordered", "--box", "--dtype", "--decades"}},
      {"indices", {"uniform", "zipf", "sorted", "--size", "--components", "--dtype", "--decades"}},
      {"events", {"uniform", "--size"}}};
  const std::string content = arguments.text("KIND");
  Words given{arguments.text("--distribution", "uniform")};
  for (const char* option : {"--box", "--size", "--components", "--dtype", "--decades"}) {
    if (arguments.has(option)) given.emplace_back(option);
  }
  for (const std::string& word : given) {
    if (among(own.at(content), word)) continue;
    throw UsageError(
        fmt::format("{}{} does not apply to {}", word == given[0] ? "--distribution " : "", word, content));
  }
}

Request request_of(const Arguments& arguments) {
  refuse_foreign_options(arguments);
  Request request;
  request.content = choice_of<generate::Content>(contents(), arguments.text("KIND"));
  request.distribution =
      choice_of<generate::Distribution>(distributions(), arguments.text("--distribution", "uniform"));
  request.rows = arguments.count("--rows", 0, i64{1} << 40).value_or(request.rows);
  request.seed = static_cast<u64>(arguments.count("--seed").value_or(request.seed));
  request.dtype = arguments.text("--dtype") == "float64" ? Type::float64 : Type::float32;
  request.gzip = static_cast<int>(arguments.count("--gzip", 0, 9).value_or(0));
  request.box = arguments.number("--box").value_or(request.box);
  request.size = arguments.count("--size", 1, kMaxCells).value_or(request.size);
  request.components = static_cast<int>(arguments.count("--components", 1, kMaxComponents).value_or(0));
  request.decades = arguments.number("--decades").value_or(0);
  if (request.box < 1e-30 || request.box > 1e30) throw UsageError("--box must be from 1e-30 to 1e30");
  if (request.decades > (request.dtype == Type::float32 ? 70 : 600)) {
    throw UsageError("--decades can be at most 70 for float32, and 600 for float64");
  }
  return request;
}

int generate_file(const Arguments& arguments) {
  const Request request = request_of(arguments);
  const std::filesystem::path path = arguments.text("--output");
  if (!arguments.has("--force") && std::filesystem::exists(std::filesystem::symlink_status(path))) {
    throw Error(path.string() + " exists; pass --force to replace it");
  }
  check_overwrite(path, {}, true);
  start_threads(arguments);
  generate::write_file(request, path);
  fmt::print("Wrote {} {} to {}\n", request.rows, arguments.text("KIND"), printable(path.string()));
  return 0;
}

}  // namespace

Command generate_command() {
  return {"generate",
          "Write seeded synthetic input",
          "scatter-app generate particles -o halos.h5 --rows 1e6 --distribution clustered\n"
          "scatter-app generate indices -o pairs.h5 --size 5000 --distribution zipf --components 4",
          {{.names = "KIND",
            .help = "A snapshot, an index with values, or a table of events",
            .required = true,
            .choices = contents()},
           {.names = "-o,--output", .help = "The HDF5 file to write", .value = "FILE", .required = true},
           {"--rows", "Number of rows (default 1e6)", "N"},
           {.names = "--distribution",
            .help = "Particles: uniform, clustered, ordered. Indices: uniform, zipf, sorted",
            .value = "NAME",
            .choices = distributions()},
           {"--seed", "The same seed gives the same file (default 1)", "N"},
           {.names = "--dtype",
            .help = "Type of the floats (default float32)",
            .value = "TYPE",
            .choices = {"float32", "float64"}},
           {"--box", "Edge of the particles' periodic box (default 100)", "LENGTH"},
           {"--size", "Indices and pixels are below this (default 1000)", "N"},
           {"--components", "Make the values of indices an (N,C) column", "C"},
           {"--decades", "Spread masses or values over this many powers of ten (default 0)", "D"},
           {"--gzip", "Shuffle and compress at this level, 1 to 9", "LEVEL"},
           {"--force", "Replace an existing file"},
           threads_option()},
          generate_file};
}

}  // namespace scatter::app
