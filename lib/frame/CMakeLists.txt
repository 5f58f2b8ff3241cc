lensref_module(frame PUBLIC lensref_image lensref_optics)
