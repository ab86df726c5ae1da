// From the patterns of `input` to a list of files.
#include <fmt/core.h>
#include <glob.h>

#include <map>
#include <set>

#include "hdf5/file.hpp"
#include "input/files.hpp"
#include "input/input.hpp"
#include "input/particles/snapshot.hpp"
#include "input/paths.hpp"

namespace scatter {
namespace {

namespace fs = std::filesystem;

/// Sorts as text in the way that the name sorts naturally: each number is led by its length.
std::string natural_key(const std::string& name) {
  std::string key;
  for (std::size_t at = 0; at < name.size();) {
    const std::size_t end = std::min(name.find_first_not_of("0123456789", at), name.size());
    if (end == at) {
      key += name[at++];
      continue;
    }
    const std::size_t first = std::min(name.find_first_not_of('0', at), end);
    key += fmt::format("{:04}{}", end - first, name.substr(first, end - first));
    at = end;
  }
  return key;
}

std::vector<fs::path> matches_of(const InputSpec& entry) {
  // A name such as run[1].h5 means that file if there is one.
  const fs::path literal = entry.folder / entry.pattern;
  std::error_code ignored;
  if (fs::exists(literal, ignored) || entry.pattern.find_first_of("*?[\\") == std::string::npos) return {literal};

  glob_t found{};
  glob(entry.glob().c_str(), GLOB_NOSORT, nullptr, &found);
  std::set<std::pair<std::string, std::string>> sorted;
  for (std::size_t k = 0; k < found.gl_pathc; ++k) sorted.emplace(natural_key(found.gl_pathv[k]), found.gl_pathv[k]);
  globfree(&found);
  if (sorted.empty()) throw Error("no input file matches " + literal.string());
  std::vector<fs::path> files;
  files.reserve(sorted.size());
  for (const auto& [key, name] : sorted) files.emplace_back(name);
  return files;
}

/// All pieces of the snapshot if the file is one of them, named BASE.NUMBER.EXTENSION; else the file itself.
std::vector<fs::path> pieces_of(const fs::path& file) {
  const std::string digits = file.stem().extension().string();
  const auto number = digits.empty() ? std::nullopt : input::whole_number(digits.substr(1));
  const i64 count = number ? input::piece_count(hdf5::open_file(file)) : 1;
  if (count == 1) return {file};
  if (*number >= count) {
    throw Error(
        fmt::format("{} is named as piece {}, but its header counts only {} pieces", file.string(), *number, count));
  }
  const auto piece = [&](i64 k, std::size_t width) {
    return file.parent_path() /
           fmt::format("{}.{:0{}}{}", file.stem().stem().string(), k, width, file.extension().string());
  };
  const std::size_t width = fs::exists(piece(0, digits.size() - 1)) || digits[1] == '0' ? digits.size() - 1 : 1;
  std::vector<fs::path> pieces;
  for (i64 k = 0; k < count; ++k) {
    pieces.push_back(piece(k, width));
    if (fs::exists(pieces.back())) continue;
    throw Error(fmt::format("{} is missing; it is one of the {} pieces of the snapshot that {} belongs to",
                            pieces.back().string(), count, file.filename().string()));
  }
  return pieces;
}

}  // namespace

std::vector<fs::path> input_files(const Job& job) {
  const bool whole_snapshots =
      std::any_of(job.results.begin(), job.results.end(), [](const ResultSpec& r) { return !r.particles.empty(); });
  std::map<input::FileIdentity, fs::path> named;
  std::set<input::FileIdentity> taken;
  std::vector<fs::path> files;
  for (const InputSpec& entry : job.input) {
    for (const fs::path& file : matches_of(entry)) {
      if (std::error_code absent; fs::equivalent(file, job.output, absent)) {
        throw Error(fmt::format(
            "the output {} is one of the inputs, which are never replaced; choose a name that '{}' does not match",
            job.output.string(), entry.pattern));
      }
      const auto [earlier, fresh] = named.emplace(input::identity_of(file), file);
      if (!fresh) {
        const std::string alias = earlier->second == file ? "" : ", once as " + earlier->second.string();
        throw Error(fmt::format("`input` names {} twice{}, so its rows would count twice", file.string(), alias));
      }
      if (taken.contains(earlier->first)) continue;
      input::require_no_writer(file);
      for (const fs::path& piece : whole_snapshots ? pieces_of(file) : std::vector{file}) {
        if (!taken.insert(input::identity_of(piece)).second) {
          throw Error(piece.string() + " is the same file as another input, so its rows would count twice");
        }
        files.push_back(piece);
      }
    }
  }
  return files;
}

}  // namespace scatter
