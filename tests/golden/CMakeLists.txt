scatter_test(golden SOURCES golden.cpp LINKS scatter_test_support)
