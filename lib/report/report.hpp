// The HTML report.
#pragma once

#include <filesystem>
#include <string>

namespace scatter {

/// One self-contained page on a finished output file, which is read in bounded memory. To replace both
/// files or neither: render from `OutputWriter::close()`, write an AtomicFile, then commit the two.
std::string render_report(const std::filesystem::path& output_file);

}  // namespace scatter
