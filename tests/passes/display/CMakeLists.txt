lensref_test(display lensref_passes)
