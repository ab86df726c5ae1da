#include "run/state_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "hdf5/attribute.hpp"
#include "hdf5/dataset.hpp"
#include "hdf5/file.hpp"
#include "output/overwrite.hpp"

namespace scatter {
namespace {

constexpr i64 kVersion = 1;
/// share, stage, channel, first, exponent, and the number of words
constexpr i64 kFields = 6;
constexpr i64 kBlockWords = 16384;

std::string group_name(std::size_t result) { return fmt::format("state/{}", result); }

/// "pieces" or "words" of a step.
std::string dataset_name(const char* stem, std::size_t step) {
  return step == 0 ? stem : fmt::format("{}_{}", stem, step);
}

i64 count_of(hid_t object, const char* name) { return hdf5::read_number(object, name).as<i64>(); }

/// What a job's text does not say, because the input decides it.
void write_input_facts(hid_t group, const ResultSpec& spec) {
  hdf5::write_attribute(group, "components", spec.components);
  std::vector<std::string> units = spec.key_units;
  units.push_back(spec.value_unit);
  hdf5::write_attribute(group, "units", units);
  if (const auto* histogram = std::get_if<HistogramSpec>(&spec.kind)) {
    hdf5::write_attribute(group, "weighted", histogram->weighted ? 1 : 0);
    if (histogram->pick)
      hdf5::write_attribute(group, "pick", std::vector{histogram->pick->floats ? 1 : 0, histogram->pick->components});
  }
  const auto* deposit = std::get_if<DepositSpec>(&spec.kind);
  if (deposit == nullptr) return;
  const auto& [axes, components, moment] = deposit->origin;
  hdf5::write_attribute(group, "dimensions", deposit->dimensions);
  hdf5::write_attribute(group, "axis_names", axes);
  hdf5::write_attribute(group, "component_names", components);
  hdf5::write_attribute(group, "iteration", moment.iteration);
  hdf5::write_attribute(group, "time", std::vector{moment.time, moment.time_step, moment.seconds_per_unit});
}

void read_input_facts(hid_t group, ResultSpec& spec) {
  spec.components = static_cast<int>(count_of(group, "components"));
  if (hdf5::has_attribute(group, "units")) {
    spec.key_units = hdf5::read_strings(group, "units");
    spec.value_unit = spec.key_units.at(spec.key_units.size() - 1);
    spec.key_units.pop_back();
  }
  if (auto* histogram = std::get_if<HistogramSpec>(&spec.kind)) {
    histogram->weighted = count_of(group, "weighted") != 0;
    if (histogram->pick) {
      const std::vector<int> pick = hdf5::read_vector<int>(group, "pick");
      histogram->pick = {pick.at(0) != 0, pick.at(1)};
    }
  }
  auto* deposit = std::get_if<DepositSpec>(&spec.kind);
  if (deposit == nullptr) return;
  deposit->dimensions = static_cast<int>(count_of(group, "dimensions"));
  if (!hdf5::has_attribute(group, "time")) return;
  const std::vector<double> time = hdf5::read_vector<double>(group, "time");
  deposit->origin = {hdf5::read_strings(group, "axis_names"),
                     hdf5::read_strings(group, "component_names"),
                     {count_of(group, "iteration"), time.at(0), time.at(1), time.at(2)}};
}

void write_series(hid_t root, const StateHeader& header) {
  std::vector<double> times;
  for (const Moment& moment : header.job.series) {
    times.insert(times.end(),
                 {moment.time, moment.time_step, moment.seconds_per_unit, moment.is_iteration ? 1.0 : 0.0});
  }
  hdf5::write_all(root, "series/step", step_numbers(header.job.series));
  hdf5::write_all(root, "series/time", times);
  hdf5::write_attribute(root, "steps_held", std::vector{header.first_step, header.end_step});
  for (std::size_t k = 0; k < header.results.size(); ++k) {
    const Counts& counts = header.results[k].finished;
    std::vector words{counts.rows,    counts.cut,     counts.skipped,
                      counts.outside, counts.missing, std::bit_cast<i64>(counts.weight_lost)};
    for (std::size_t a = 0; a < counts.below.size(); ++a)
      words.insert(words.end(), {counts.below[a], counts.above[a], counts.nan[a]});
    hdf5::write_attribute(hdf5::open(root, group_name(k)), "finished_counts", words);
    hdf5::write_attribute(hdf5::open(root, group_name(k)), "finished_weight_kept", counts.weight_kept);
  }
}

void read_series(hid_t root, StateHeader& header) {
  const std::vector<double> times = hdf5::read_all<double>(hdf5::open(root, "series/time"));
  for (const i64 number : hdf5::read_all<i64>(hdf5::open(root, "series/step"))) {
    const std::size_t at = 4 * header.job.series.size();
    header.job.series.push_back({number, times.at(at), times.at(at + 1), times.at(at + 2), times.at(at + 3) != 0});
  }
  const std::vector<i64> held = hdf5::read_vector<i64>(root, "steps_held");
  header.first_step = held.at(0), header.end_step = held.at(1);
  for (std::size_t k = 0; k < header.results.size(); ++k) {
    const std::vector<i64> words = hdf5::read_vector<i64>(hdf5::open(root, group_name(k)), "finished_counts");
    Counts& counts = header.results[k].finished = {
        words.at(0), words.at(1), words.at(2), words.at(3), {}, {}, {}, std::bit_cast<double>(words.at(5)),
        words.at(4)};
    const hdf5::Handle group = hdf5::open(root, group_name(k));
    counts.weight_kept = hdf5::has_attribute(group, "finished_weight_kept")
                             ? hdf5::read_number(group, "finished_weight_kept").as<double>()
                             : std::nan("");
    for (std::size_t at = 6; at < words.size(); at += 3)
      counts.below.push_back(words[at]), counts.above.push_back(words.at(at + 1)),
          counts.nan.push_back(words.at(at + 2));
  }
}

}  // namespace

std::optional<std::pair<std::string, std::string>> differing_source(const StateHeader& a, const StateHeader& b) {
  const auto [one, other] = std::ranges::mismatch(a.source_stamps, b.source_stamps);
  if (one == a.source_stamps.end() || other == b.source_stamps.end()) return std::nullopt;
  return std::pair(*one, *other);
}

StateWriter::StateWriter(const std::filesystem::path& path, const StateHeader& header) : file_(path) {
  const hid_t root = file_.id();
  hdf5::write_attribute(root, kFormatAttribute, 1);  // marks a file that a later run may replace
  hdf5::write_attribute(root, "scatter_state", kVersion);
  hdf5::write_attribute(root, "role", header.role);
  hdf5::write_attribute(root, "job", to_yaml(header.job));
  hdf5::write_attribute(root, "fingerprint", header.fingerprint);
  hdf5::write_attribute(root, "inputs", std::vector<std::string>(header.inputs.begin(), header.inputs.end()));
  hdf5::write_attribute(root, "sources", std::vector<std::string>(header.sources.begin(), header.sources.end()));
  hdf5::write_attribute(root, "source_stamps", header.source_stamps);
  hdf5::write_attribute(root, "decodings", header.decodings);
  hdf5::write_attribute(root, "shard", header.shard.index);
  hdf5::write_attribute(root, "shards", header.shard.count);
  hdf5::write_attribute(root, "position", header.position);
  for (std::size_t k = 0; k < header.results.size(); ++k) {
    const hdf5::Handle group = hdf5::create_group(root, group_name(k));
    hdf5::write_attribute(group, "rows", header.results[k].rows);
    hdf5::write_attribute(group, "rows_resumed", header.results[k].rows_resumed);
    hdf5::write_attribute(group, "shares", header.results[k].shares);
    write_input_facts(group, header.job.results[k]);
    for (auto step = static_cast<std::size_t>(header.first_step); std::cmp_less(step, header.end_step); ++step) {
      for (const auto& [name, chunk] : {std::pair{"pieces", 64 * kFields}, std::pair{"words", kBlockWords / 4}}) {
        hdf5::create_dataset(group, dataset_name(name, step), hdf5::native(Type::int64), {0},
                             {.chunk = {chunk}, .growable = true, .checksum = true});
      }
    }
  }
  if (!header.job.series.empty()) write_series(root, header);
}

hdf5::Handle StateWriter::group(std::size_t result) const { return hdf5::open(file_.id(), group_name(result)); }

void StateWriter::add(std::size_t step, std::size_t result, int share, const Piece& piece) {
  const bool large = std::ssize(piece.words) >= kBlockWords;
  if (step != step_ || result != result_ || large || std::ssize(words_) + std::ssize(table_) >= 8 * kBlockWords)
    flush();
  step_ = step;
  result_ = result;
  table_.insert(table_.end(),
                {share, piece.stage, piece.channel, piece.first, piece.exponent, std::ssize(piece.words)});
  if (large) return append("words", piece.words);
  words_.insert(words_.end(), piece.words.begin(), piece.words.end());
}

hdf5::Handle StateWriter::flushed_group(std::size_t result) {
  flush();
  return group(result);
}

void StateWriter::copy(std::size_t step, std::size_t result, hid_t other) {
  flush();
  step_ = step;
  result_ = result;
  std::vector<i64> words;
  for (const char* name : {"pieces", "words"}) {
    const hdf5::Handle source = hdf5::open(other, dataset_name(name, step));
    for (i64 done = 0, all = hdf5::shape_of(source).at(0); done < all; done += std::ssize(words)) {
      words.resize(static_cast<std::size_t>(std::min(8 * kBlockWords, all - done)));
      hdf5::read_rows(source, hdf5::native(Type::int64), done, std::ssize(words), words.data());
      append(name, words);
    }
  }
}

void StateWriter::append(const char* dataset, std::span<const i64> words) const {
  if (words.empty()) return;
  const hdf5::Handle target = hdf5::open(group(result_), dataset_name(dataset, step_));
  const i64 length = hdf5::shape_of(target)[0];
  hdf5::resize(target, {length + std::ssize(words)});
  hdf5::write_rows(target, hdf5::native(Type::int64), length, std::ssize(words), words.data());
  hdf5::check(H5Dflush(target), "cannot write " + file_.file().target().string());
}

void StateWriter::flush() {
  append("pieces", table_);
  append("words", words_);
  table_.clear();
  words_.clear();
}

void StateWriter::commit() {
  flush();
  file_.commit(Durable::yes);
}

StateFile::StateFile(std::filesystem::path path, const std::string& role, const std::vector<std::string>& overrides)
    : path_(std::move(path)) {
  const hdf5::Handle file = hdf5::open_file(path_);
  if (!hdf5::has_attribute(file, "scatter_state") || hdf5::read_string(file, "role") != role) {
    throw Error(fmt::format("{} is not a {} that scatter-app wrote", path_.string(), role));
  }
  if (const i64 version = count_of(file, "scatter_state"); version != kVersion) {
    throw Error(fmt::format("{} has version {} of the format, and this release reads version {}", path_.string(),
                            version, kVersion));
  }
  header_.role = role;
  header_.job = parse_job(hdf5::read_string(file, "job"), path_.string(), std::filesystem::current_path(), overrides);
  header_.fingerprint = hdf5::read_string(file, "fingerprint");
  for (const std::string& input : hdf5::read_strings(file, "inputs")) header_.inputs.emplace_back(input);
  if (hdf5::has_attribute(file, "sources")) {
    for (const std::string& source : hdf5::read_strings(file, "sources")) header_.sources.emplace_back(source);
    header_.source_stamps = hdf5::read_strings(file, "source_stamps");
    header_.decodings = hdf5::read_strings(file, "decodings");
  }
  header_.shard = {static_cast<int>(count_of(file, "shard")), static_cast<int>(count_of(file, "shards"))};
  header_.position = count_of(file, "position");
  for (std::size_t k = 0; k < header_.job.results.size(); ++k) {
    const hdf5::Handle group = hdf5::open(file, group_name(k));
    header_.results.push_back(
        {count_of(group, "rows"), count_of(group, "rows_resumed"), static_cast<int>(count_of(group, "shares"))});
    read_input_facts(group, header_.job.results[k]);
  }
  if (header_.job.steps == Steps::separate) read_series(file, header_);
}

hdf5::Handle StateFile::group(std::size_t result) const {
  return hdf5::open(hdf5::open_file(path_), group_name(result));
}

void StateFile::read(std::size_t step, std::size_t result, const std::function<bool(i64, i64)>& wanted,
                     const std::function<void(const Piece&)>& sink) const {
  const hdf5::Handle state = group(result);
  const hdf5::Handle pieces = hdf5::open(state, dataset_name("pieces", step));
  const hdf5::Handle all_words = hdf5::open(state, dataset_name("words", step));
  const i64 table_length = hdf5::shape_of(pieces).at(0) / kFields * kFields;
  const i64 total_words = hdf5::shape_of(all_words).at(0);

  std::vector<i64> table;
  std::vector<i64> words;
  i64 offset = 0;
  for (i64 done = 0; done < table_length; done += std::ssize(table)) {
    table.resize(static_cast<std::size_t>(std::min(kFields * kBlockWords, table_length - done)));
    hdf5::read_rows(pieces, hdf5::native(Type::int64), done, std::ssize(table), table.data());
    for (const i64* row = table.data(); row != table.data() + table.size(); offset += row[5], row += kFields) {
      if (row[5] < 0 || row[5] > total_words - offset)
        throw Error(path_.string() + " is damaged: its pieces do not match its words");
      if (!wanted(row[0], row[1])) continue;
      words.resize(static_cast<std::size_t>(row[5]));
      hdf5::read_rows(all_words, hdf5::native(Type::int64), offset, row[5], words.data());
      sink({row[1], row[2], row[3], row[4], words});
    }
  }
}

std::filesystem::path shard_path(const std::filesystem::path& path, const Share& shard) {
  return path.parent_path() /
         fmt::format("{}.{}-of-{}{}", path.stem().string(), shard.index, shard.count, path.extension().string());
}

}  // namespace scatter
