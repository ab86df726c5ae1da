scatter_test(job SOURCES job_test.cpp LINKS scatter_job)
