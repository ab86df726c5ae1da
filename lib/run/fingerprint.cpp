#include "run/fingerprint.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "output/digest.hpp"

namespace scatter {
namespace {

void add_text(Digest& digest, const std::string& text) { digest.add(text.c_str(), std::ssize(text) + 1); }

void add_file(Digest& digest, const std::filesystem::path& path, FileTimes times) {
  constexpr i64 kSamples = 16;
  constexpr i64 kSampleBytes = 4 * kKiB;
  const auto size = static_cast<i64>(std::filesystem::file_size(path));
  add_text(digest, fmt::format("{} {}", path.filename().string(), size));
  if (times == FileTimes::included) {
    const auto time = std::chrono::file_clock::to_sys(std::filesystem::last_write_time(path));
    add_text(digest, std::to_string(std::chrono::nanoseconds(time.time_since_epoch()).count()));
  }
  std::ifstream file(path, std::ios::binary);
  std::string sample(static_cast<std::size_t>(std::min(size, kSampleBytes)), '\0');
  for (i64 k = 0; k <= kSamples; ++k) {
    file.seekg(part_start(size - std::ssize(sample), kSamples, k));
    if (!file.read(sample.data(), std::ssize(sample))) throw Error("cannot read " + path.string());
    add_text(digest, sample);
  }
}

}  // namespace

std::string fingerprint_of(const Job& job, const Input& input, FileTimes times) {
  Digest digest(Type::int64, {});
  add_text(digest, to_yaml({.results = job.results}));
  if (job.steps == Steps::separate) add_text(digest, "separate steps");
  for (const input::SourceFile& source : input.sources()) {
    if (source.role != input::SourceFile::Role::raw) add_file(digest, source.stamp.path, times);
  }
  for (const std::string& decoding : input.decodings()) add_text(digest, decoding);
  for (const Segment& segment : input.segments())
    add_text(digest, fmt::format("{} {} {}", segment.file, segment.species, segment.rows));
  return digest.text();
}

}  // namespace scatter
