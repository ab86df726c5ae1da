// The HTML pages. Each is self-contained, and reads its files in bounded memory.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "output/sweep.hpp"

namespace scatter {

/// The page on a finished output file. To replace both files or neither: render from `OutputWriter::close()`, write
/// an AtomicFile, then commit the two.
std::string render_report(const std::filesystem::path& output_file, const std::string& title);

/// The machines, times and digests of several output files.
std::string render_side_by_side(const std::vector<std::filesystem::path>& output_files);

/// The curves of a sweep. The page also notes a hash of `csv`, which `page_vouches_for` looks for.
std::string render_sweep(const Sweep& sweep, const std::string& csv);
bool page_vouches_for(const std::string& page, const std::string& csv);

}  // namespace scatter
