#include <fstream>

#include "catch.hpp"
#include "support/support.hpp"

namespace scatter::test {

TEST_CASE_METHOD(Folder, "Every schedule and vector unit gives the committed digests") {
  const std::string variable =
      GENERATE("OMP_NUM_THREADS=3", "SCATTER_SCHEDULE=gpu", "SCATTER_VECTOR_UNIT=avx2", "SCATTER_VECTOR_UNIT=sse2");
  const std::filesystem::path golden = source_folder() / "tests/golden";
  for (const std::string kind : {"particles", "indices"}) {
    Words generate{"generate", kind, "-o", kind + ".h5", "--rows", "30011", "--decades", "24", "--dtype", "float64"};
    const Words more = kind == "particles" ? Words{"--distribution", "clustered"}
                                           : Words{"--distribution", "zipf", "--size", "300007", "--components", "3"};
    generate.insert(generate.end(), more.begin(), more.end());
    REQUIRE(run(generate).status == 0);
    std::filesystem::copy(golden / (kind + ".yaml"), path());
    const Outcome outcome = run({"run", kind + ".yaml"}, 0, {variable});
    INFO(variable << ": " << outcome.err);
    REQUIRE(outcome.status == 0);

    std::ifstream digests(golden / "digests.txt");
    int checked = 0;
    for (std::string job, result, digest; digests >> job >> result >> digest;) {
      if (job != kind) continue;
      CAPTURE(result);
      CHECK(text_attribute("out.h5", "/results/" + result, "digest") == digest);
      ++checked;
    }
    CHECK(checked == 9);
  }
}

}  // namespace scatter::test
