lensref_test(parity lensref_passes lensref_gpu)
target_link_options(parity_test PRIVATE -Wl,--unresolved-symbols=ignore-all -no-pie) # Until image files land.
