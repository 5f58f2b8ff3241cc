lensref_test(parity lensref_passes lensref_gpu)
