lensref_module(image PUBLIC lensref_base)
