lensref_test(temporal lensref_passes)
