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

/// Whether `path` is a report or an HDF5 file that this program wrote.
bool is_own_file(const std::filesystem::path& path);

/// Throws unless `target` is free, is an earlier file of this program, or `force` is set. One of
/// `inputs`, under any name, and anything but a plain file are always refused. Writes nothing.
void check_overwrite(const std::filesystem::path& target, const std::vector<std::filesystem::path>& inputs, bool force);

/// The same for a job's output and report.
void check_overwrite(const Job& job, const std::vector<std::filesystem::path>& inputs, bool force);

}  // namespace scatter
