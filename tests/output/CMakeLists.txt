scatter_test(output SOURCES output_test.cpp LINKS scatter_output scatter_test_support)
