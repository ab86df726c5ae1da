scatter_test(golden SOURCES golden.cpp LINKS scatter_run scatter_test_support)
