scatter_test(report SOURCES report_test.cpp LINKS scatter_report scatter_test_support)
