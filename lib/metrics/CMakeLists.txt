lensref_module(metrics PUBLIC lensref_frame)
