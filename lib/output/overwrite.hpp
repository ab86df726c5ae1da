// Which existing files a run may replace.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "job/job.hpp"

namespace scatter {

/// The root attribute that marks this program's HDF5 files, and its value in an output file.
inline constexpr const char* kFormatAttribute = "scatter_format";
inline constexpr int kFormatVersion = 1;

/// What a report begins with.
inline constexpr std::string_view kReportStart =
    "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\"><meta name=\"generator\" "
    "content=\"scatter-app\">";

/// Why replacing the plain file at `path` could lose something, as in "is read-only". Empty for a report or a result
/// as this program wrote it, and for a part or a checkpoint that has the role `replaceable_role`.
std::string reason_to_keep(const std::filesystem::path& path, const std::string& replaceable_role = "");

/// Throws if `target` exists and there is a reason to keep it, unless `force` is set. One of `inputs`, under any
/// name, and anything but a plain file are always refused. Writes nothing.
void check_overwrite(const std::filesystem::path& target, const std::vector<std::filesystem::path>& inputs, bool force,
                     const std::string& replaceable_role = "");

/// The same for a page, which may replace another page but never a result.
void check_page_overwrite(const std::filesystem::path& target, const std::vector<std::filesystem::path>& inputs,
                          bool force);

/// The same for a job's output and report.
void check_overwrite(const Job& job, const std::vector<std::filesystem::path>& inputs, bool force);

}  // namespace scatter
