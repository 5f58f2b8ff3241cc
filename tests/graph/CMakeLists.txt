lensref_test(graph lensref_graph)
