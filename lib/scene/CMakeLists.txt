lensref_module(scene PUBLIC lensref_frame)
