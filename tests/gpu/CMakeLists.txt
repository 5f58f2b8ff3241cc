lensref_test(gpu lensref_gpu)
