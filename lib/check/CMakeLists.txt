lensref_module(check PUBLIC lensref_frame)
