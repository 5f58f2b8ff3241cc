lensref_test(frame lensref_frame)
