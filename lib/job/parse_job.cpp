// The top level of a job file.
#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <fstream>
#include <scatter/accumulator.hpp>

#include "job/value.hpp"

namespace scatter {
namespace {

namespace fs = std::filesystem;
using job::Value;

constexpr int kMaxTrials = 10'000;
constexpr int kMaxThreads = 4096;
constexpr int kDefaultGzipLevel = 4;

fs::path folder_of(const Value& value, const fs::path& job_folder) {
  return value.from_command_line() ? fs::current_path() : job_folder;
}

fs::path parse_path(const Value& value, const fs::path& job_folder) {
  const fs::path path = folder_of(value, job_folder) / value.text();
  if (!path.has_filename() || path.filename() == "." || path.filename() == "..") {
    value.fail("expected a file's name, but this is a folder's");
  }
  std::error_code unreadable;
  const fs::path parent = fs::weakly_canonical(path.parent_path(), unreadable);
  return unreadable ? path : parent / path.filename();
}

std::optional<CompareSpec> parse_compare(const Value& value) {
  CompareSpec spec;
  if (value.node().kind == job::Node::Kind::null) return spec;
  if (value.node().kind == job::Node::Kind::scalar) return value.flag() ? std::optional(spec) : std::nullopt;

  const Value map = value.checked();
  if (const auto strategies = map.find("strategies")) {
    const std::size_t all = std::exchange(spec.strategies, {}).size();
    for (const Value& item : strategies->items(1, all)) {
      const auto strategy = item.choice<Strategy>();
      if (std::ranges::count(spec.strategies, strategy) > 0) item.fail("this strategy is listed twice");
      spec.strategies.push_back(strategy);
    }
  }
  if (const auto threads = map.find("threads")) {
    for (const Value& item : threads->items(1, kMaxThreads)) {
      const auto count = static_cast<int>(item.count(1, kMaxThreads));
      const auto place = std::ranges::lower_bound(spec.threads, count);
      if (place == spec.threads.end() || *place != count) spec.threads.insert(place, count);
    }
  }
  if (const auto repeats = map.find("repeats")) spec.repeats = static_cast<int>(repeats->count(1, kMaxTrials));
  if (const auto shuffles = map.find("shuffles")) spec.shuffles = static_cast<int>(shuffles->count(0, kMaxTrials));
  return spec;
}

CheckpointSpec parse_checkpoint(const Value& map, const fs::path& folder) {
  CheckpointSpec spec{parse_path(map.require("file"), folder)};
  if (const auto every = map.find("every")) {
    spec.every_seconds = every->quantity({{"s", 1}, {"min", 60}, {"h", 3600}}, "30s, 10min or 2h");
  }
  return spec;
}

i64 parse_bytes(const Value& value) {
  // A bare K, M, G or T is binary, as in Slurm.
  const double bytes = value.quantity({{"", 1},
                                       {"b", 1},
                                       {"kb", 1e3},
                                       {"mb", 1e6},
                                       {"gb", 1e9},
                                       {"tb", 1e12},
                                       {"k", 0x1p10},
                                       {"m", 0x1p20},
                                       {"g", 0x1p30},
                                       {"t", 0x1p40},
                                       {"kib", 0x1p10},
                                       {"mib", 0x1p20},
                                       {"gib", 0x1p30},
                                       {"tib", 0x1p40}},
                                      "500MB or 4GiB");
  return static_cast<i64>(std::ceil(bytes));
}

void check_separable(const ResultSpec& result) {
  const auto* scatter = std::get_if<ScatterSpec>(&result.kind);
  if (scatter != nullptr && scatter->previous) throw OptionError("previous", "cannot be given with `steps: separate`");
  if (result.iteration)
    throw OptionError("iteration", "`steps: separate` takes every iteration; remove one of the two");
}

void parse_files(const Value& map, const fs::path& folder, Job& job) {
  for (const Value& item : map.require("input").items(1, job::kMaxValues)) {
    job.input.push_back({folder_of(item, folder), item.text()});
  }
  job.output = parse_path(map.require("output"), folder);
  if (const auto report = map.find("report")) {
    job.report = parse_path(*report, folder);
    if (job.report == job.output) report->fail("the report cannot be the same file as the output");
  }
  if (const auto checkpoint = map.find("checkpoint")) {
    job.checkpoint = parse_checkpoint(checkpoint->checked(), folder);
    if (job.checkpoint->file == job.output || job.checkpoint->file == job.report) {
      checkpoint->fail("the checkpoint cannot be the same file as the output or the report");
    }
  }
}

}  // namespace

Job parse_job(const std::string& text, const std::string& source, const fs::path& folder,
              const std::vector<std::string>& overrides) {
  job::Node root = job::parse_tree(text, source);
  if (root.kind == job::Node::Kind::null) throw UsageError(source + " is empty; a job needs input, output and results");
  for (const std::string& assignment : overrides) job::apply_override(root, assignment);

  Job job{.source = source};
  const Value map(root, job);
  parse_files(map, fs::absolute(folder), job);
  map.read_choice("strategy", job.strategy);
  if (const auto compare = map.find("compare")) job.compare = parse_compare(*compare);
  if (const auto memory = map.find("memory")) job.memory = parse_bytes(*memory);
  if (const auto rows = map.find("chunk_rows")) job.chunk_rows = rows->count(1);
  if (const auto decode = map.find("decode")) job.decode = decode->flag();
  if (const auto steps = map.find("steps")) job.steps = steps->choice<Steps>();
  map.read_choice("compression", job.compression);
  if (job.compression > 9) job.compression = kDefaultGzipLevel;

  ResultSpec shared{.settings = {.strategy = job.strategy}};
  job::parse_names(map, shared);
  for (const Value& entry : map.require("results").entries()) {
    const ResultSpec& result = job.results.emplace_back(job::parse_result(entry, shared));
    try {
      if (job.steps == Steps::separate) check_separable(result);
      validate(workload_of(result), result.settings);
      check_constants(result);
    } catch (const OptionError& error) {
      throw job_error(job, result, error);
    }
  }
  return job;
}

Job load_job(const fs::path& file, const std::vector<std::string>& overrides) {
  std::ifstream stream(file, std::ios::binary);
  std::string text;
  for (std::array<char, 1 << 14> block{}; stream && std::ssize(text) <= job::kMaxFileBytes;) {
    stream.read(block.data(), block.size());
    text.append(block.data(), static_cast<std::size_t>(stream.gcount()));
  }
  if (!stream.is_open() || stream.bad()) {
    throw UsageError(fmt::format("cannot read the job file {}: {}", file.string(), std::strerror(errno)));
  }
  if (text.starts_with("\x89HDF")) {
    throw UsageError(file.string() + " is an HDF5 file, not a job; 'scatter-app inspect' prints a job for it");
  }
  if (std::ssize(text) > job::kMaxFileBytes) {
    throw UsageError(
        fmt::format("{} is larger than {} MiB, the limit for a job file", file.string(), job::kMaxFileBytes / kMiB));
  }
  // A job from a pipe has no folder of its own.
  const fs::path folder =
      fs::is_regular_file(file) ? fs::canonical(fs::absolute(file).parent_path()) : fs::current_path();
  Job job = parse_job(text, file.string(), folder, overrides);
  for (const ResultSpec& result : job.results) {
    try {
      check_cuts(result);
    } catch (const OptionError& error) {
      throw job_error(job, result, error);
    }
  }
  return job;
}

}  // namespace scatter
