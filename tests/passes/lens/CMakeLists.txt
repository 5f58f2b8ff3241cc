lensref_test(lens lensref_passes)
