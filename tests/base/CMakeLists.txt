lensref_test(base lensref_base)
