lensref_test(jobs lensref_jobs)
