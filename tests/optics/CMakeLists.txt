lensref_test(optics lensref_optics)
