scatter_test(run SOURCES test_command_line.cpp test_expressions.cpp test_no_loss.cpp test_run.cpp test_sweep.cpp
             LINKS scatter_test_support)
