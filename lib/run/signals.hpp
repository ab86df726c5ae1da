// Signals that ask a run to save a checkpoint and stop.
#pragma once

namespace scatter {

/// From now on SIGTERM, SIGINT and SIGUSR1 only set a flag. A second SIGINT ends the process.
void catch_stop_signals();
bool stop_requested();

}  // namespace scatter
