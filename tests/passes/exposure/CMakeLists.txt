lensref_test(exposure lensref_passes)
