lensref_module(optics PUBLIC lensref_base)
