scatter_layer(run
  SOURCES accumulators.cpp automatic.cpp compare/compare.cpp compare/own_scatter.cpp compare/sweep.cpp
          compare/table.cpp compare/trials.cpp feeder.cpp fingerprint.cpp merge.cpp messages.cpp packing.cpp
          plan.cpp prepare.cpp previous_log.cpp progress.cpp publish.cpp rounds.cpp router.cpp run.cpp signals.cpp
          state_file.cpp summary_json.cpp summary_text.cpp
  LINKS scatter_input scatter_output scatter_parallel scatter_report nlohmann_json::nlohmann_json)
