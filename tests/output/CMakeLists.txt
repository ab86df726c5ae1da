scatter_test(output SOURCES figures.cpp output_test.cpp LINKS scatter_output scatter_test_support)
