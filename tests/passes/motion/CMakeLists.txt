lensref_test(motion lensref_passes)
