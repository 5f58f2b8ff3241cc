lensref_test(filter lensref_passes)
