#include "report/report.hpp"

#include <fmt/core.h>

#include "commands.hpp"
#include "output/atomic_file.hpp"
#include "output/overwrite.hpp"

namespace scatter::app {
namespace {

int report(const Arguments& arguments) {
  const std::vector<std::string> names = arguments.list("RESULT");
  const std::vector<std::filesystem::path> files(names.begin(), names.end());
  const std::filesystem::path target = arguments.text("--output");
  check_page_overwrite(target, files, arguments.has("--force"));
  AtomicFile page(target);
  page.write(files.size() == 1 ? render_report(files[0], files[0].filename()) : render_side_by_side(files));
  page.commit();
  if (!arguments.has("--quiet")) fmt::print("wrote {}\n", printable(target.string()));
  return 0;
}

}  // namespace

Command report_command() {
  return {"report",
          "Draw stored results without computing them again; of several files, show whose bits agree",
          "scatter-app report result.h5 -o result.html\n"
          "scatter-app report laptop.h5 cluster.h5 -o both.html",
          {{"RESULT", "Output files", "", true, true},
           {"-o,--output", "The page to write", "PAGE.html", true},
           {"--force", "Replace a file that would be kept"},
           {"-q,--quiet", "Print nothing"}},
          report};
}

}  // namespace scatter::app
