lensref_test(dof lensref_passes)
