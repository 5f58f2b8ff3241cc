lensref_test(glare lensref_passes)
