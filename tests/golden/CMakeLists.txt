lensref_test(golden lensref_jobs)
