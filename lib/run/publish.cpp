#include "run/publish.hpp"

#include "output/atomic_file.hpp"
#include "report/report.hpp"

namespace scatter {

void publish(OutputWriter& writer, Outcome& outcome) {
  for (std::size_t k = 0; k < outcome.results.size(); ++k) {
    ResultOutcome& result = outcome.results[k];
    result.digest = writer.finish(k, result.counts, result.rows_resumed, result.comparison);
    result.overview = writer.overview(k);
  }
  const std::filesystem::path finished = writer.close();
  std::optional<AtomicFile> report;
  if (outcome.plan.job.report)
    report.emplace(*outcome.plan.job.report).write(render_report(finished, outcome.plan.job.output.filename()));
  writer.commit();
  if (report) report->commit();
}

}  // namespace scatter
