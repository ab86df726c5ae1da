scatter_test(batch SOURCES test_ranks.cpp test_states.cpp LINKS scatter_test_support)
